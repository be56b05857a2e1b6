//! What an assertion checks, and how strictly, in any test framework.

use crate::outline::{Outline, Statement, Token};
use crate::words::{contains_any, folded, holds_any, listed};

/// Matchers that pass for nearly any value. Names are folded: lower case, with no underscores.
const EXISTENCE: &str = "tobedefined tobetruthy assertisnotnone assertnotnull assertnotnil assertnotempty notnil notnull \
    notempty notzero isnotnull isnotempty notbenull notbeempty betruthy bepresent refutenil refuteempty anything exist \
    tobeinstanceof tobetypeof isinstance assertisinstance assertinstanceof isinstanceof instanceof typeof istype bea bean \
    beakindof beinstanceof assertkindof assertisstring assertisarray assertisint assertisfloat assertisnumeric \
    tohavebeencalled tobecalled assertcalled assertcalledonce";
/// Matchers that pass for many values.
const PARTIAL: &str = "in contains contain tocontain tocontainequal tomatch tomatchobject objectcontaining stringcontaining \
    arraycontaining stringmatching tohaveproperty include includes assertin assertincludes assertcontains assertregex \
    assertmatch match matches assertstringcontainsstring startswith startwith endswith hasprefix hassuffix any or subset \
    issubset len length size count tohavelength assertcount hassize notequal assertnotequal assertnotequals assertne \
    isnotequalto tobegreaterthan tobegreaterthanorequal tobelessthan tobelessthanorequal greater less greaterorequal \
    lessorequal assertgreater assertless assertgreaterequal assertlessequal assertgreaterthan assertlessthan isgreaterthan \
    islessthan ispositive positive bebetween inrange above below";
/// Matchers that ask only whether their argument is true.
const TRUTH: &str = "assert asserttrue true ok istrue assertfalse false refute";
/// The other words of test frameworks, which say nothing of what is tested.
const FRAME: &str = "expect require should self this t pytest await if to be is not notto tonot and eq eql equal equals \
    deepequal strictequal deepstrictequal tobe toequal tostrictequal isequalto areequal assertequal assertequals asserteq \
    assertsame assertthat assertions none null nil undefined tobenull tobeundefined benil issome isok isempty with raises \
    assertraises assertthrows tothrow tothrowerror raiseerror rejects resolves class error errorcontains errorcontainsf equalerror erroris";
const NOTHING: &str = "none null nil undefined tobenull tobeundefined benil";
const FAILURES: &str = "t.Error t.Fatal t.Fail b.Fatal tb.Fatal tb.Error";
const CALLS: &[&str] = &[
    "expect(",
    "expect {",
    "expect.",
    "expectTypeOf",
    "expectException",
    "Expect(",
    "is_expected",
    "require.",
    "raises(",
    ".warns(",
    ".should",
    ".Should",
    "t.is(",
    "t.equal(",
    "t.deepEqual(",
    "t.true(",
    "t.ok(",
    "t.throws",
    "t.same(",
    "t.strictSame(",
    ".must_",
    "verify(",
];

/// From the weakest to the strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    /// It can't fail.
    Vacuous,
    /// It asks only that there is a value, or a true one.
    Existence,
    Partial,
    Exact,
}

pub(super) struct Assertion<'a> {
    /// For Go's `if got != want { t.Fatal() }`, the `if`.
    pub statement: &'a Statement,
    pub strength: Strength,
    /// Why it can't fail, where the cause lies around it.
    pub muted: Option<&'static str>,
    /// The names and values that it is about.
    pub content: Vec<Token<'a>>,
    /// How many conditions it stands under.
    pub conditions: usize,
}

pub(super) fn is_assertion(statement: &Statement) -> bool {
    let asserts =
        |word: &str| word.starts_with("assert") || word.starts_with("refute") || word == "Assert";
    let bare = &statement.bare;
    (statement.words().any(asserts) || holds_any(bare, CALLS) || contains_any(bare, FAILURES))
        && !statement.is_import()
        // Rust's `.expect("…")` unwraps a value.
        && !(bare.contains(".expect(\"") && bare.matches("expect").count() == 1 && !bare.contains("assert"))
}

impl<'a> Assertion<'a> {
    pub fn all_in(outline: &'a Outline, test: &'a Statement) -> Vec<Self> {
        let is_exit = |it: &&Statement| {
            matches!(
                it.bare.trim_end_matches(';'),
                "return" | "return None" | "next" | "if (true) return"
            )
        };
        let exit = outline
            .children(test)
            .find(is_exit)
            .map_or(usize::MAX, |it| it.index);
        // A test on one line asserts in its header, but not by its name.
        let has_own = outline.body(test).is_empty() && !test.bare.ends_with(['{', ':']);
        let statements = if has_own {
            outline.whole(test)
        } else {
            outline.body(test)
        };
        let read = |statement: &'a Statement| {
            let mut assertion = Self::read(outline, statement);
            let blocks = || {
                outline
                    .ancestors(assertion.statement)
                    .take_while(|it| it.index > test.index)
            };
            let conditions = blocks().filter(|it| it.is_condition()).count();
            let muted = if statement.index > exit {
                Some("the test returns before it")
            } else if statement.bare.contains(").catch(") && statement.bare.contains("{}") {
                Some("its failure is caught")
            } else {
                blocks().find_map(|block| muting(outline, block))
            };
            (assertion.conditions, assertion.muted) = (conditions, muted);
            if muted.is_some() {
                assertion.strength = Strength::Vacuous;
            }
            assertion
        };
        statements
            .iter()
            .filter(|it| is_assertion(it))
            .map(read)
            .collect()
    }

    fn read(outline: &'a Outline, statement: &'a Statement) -> Self {
        let condition = outline
            .parent(statement)
            .filter(|it| it.is_condition() && contains_any(&statement.bare, FAILURES));
        let statement = condition.unwrap_or(statement);
        let is_content = |token: &Token| match token {
            Token::Name(name) => {
                let name = folded(name);
                ![EXISTENCE, PARTIAL, TRUTH, FRAME]
                    .iter()
                    .any(|list| listed(list, &name))
            }
            _ => token.is_literal(),
        };
        let content: Vec<_> = statement.tokens().filter(is_content).collect();
        let strength = match condition {
            Some(condition) => strength_of_failing_if(condition, &content),
            None => strength_of(statement, &content),
        };
        Self {
            statement,
            strength,
            muted: None,
            content,
            conditions: 0,
        }
    }

    /// Whether it is about literals alone, as `assert True` is.
    pub fn is_constant(&self) -> bool {
        self.strength == Strength::Vacuous && self.content.iter().all(|token| token.is_literal())
    }
}

/// Why nothing inside this block can fail the test.
fn muting(outline: &Outline, block: &Statement) -> Option<&'static str> {
    let is_never = matches!(
        block.key()[..],
        [_, Token::Name("False" | "false") | Token::Number("0")] | [_, Token::Name("False"), _]
    );
    let catches_failures = |it: &Statement| {
        let is_broad = |word: &str| {
            word.starts_with("Assertion") || listed("Exception BaseException Throwable Error", word)
        };
        let names_a_type = it.words().any(|word| word.starts_with(char::is_uppercase));
        it.words().any(is_broad) || !names_a_type
    };
    let reports = |it: &Statement| {
        is_assertion(it)
            || it
                .words()
                .any(|word| listed("raise throw fail Fail flunk done reject append push", word))
    };
    let is_caught = match block.first_word() {
        "if" | "while" if is_never => {
            return Some("it stands under a condition that is never true");
        }
        "try" | "begin" => {
            let mut handlers = outline.following(block).take_while(|it| it.is_handler());
            // In a loop, the test may be waiting for the assertion to hold.
            let is_retried = outline
                .parent(block)
                .is_some_and(|it| listed("for while", it.first_word()));
            !is_retried
                && handlers.any(|it| catches_failures(it) && !outline.whole(it).iter().any(reports))
        }
        "with" => {
            block.has_word("suppress")
                && block
                    .words()
                    .any(|word| listed("AssertionError Exception BaseException", word))
        }
        _ => false,
    };
    is_caught.then_some("its failure is caught")
}

/// `x == x`, in any spelling.
pub(super) fn is_mirrored(content: &[Token]) -> bool {
    let (left, right) = content.split_at(content.len() / 2);
    !left.is_empty() && left == right
}

/// The shapes that every value passes.
fn is_always_true(statement: &Statement, names: &[String], content: &[Token]) -> bool {
    let has = |list: &str| names.iter().any(|name| listed(list, name));
    let packed = statement.bare.replace([' ', ';'], "");
    let denials = names
        .iter()
        .filter(|name| {
            listed(
                "false assertfalse refute not assertne notequal assertnotequal",
                name,
            )
        })
        .count();
    let is_denied = denials % 2 == 1 || packed.contains("!=");
    let has_only_messages = content.iter().all(|token| matches!(token, Token::Text(_)));
    let is_about_true = has_only_messages
        && holds_any(&packed, &["assertTrue,", "(true", "(True", "t,true"])
        && !packed.contains("(\"");
    let is_size = has("len length size count");
    // In Python, a condition and its message in one pair of parentheses are a tuple, which is true.
    let is_tuple = statement.bare.starts_with("assert (")
        && matches!(&statement.items("assert ".len())[..], [condition, message] if message.bare.trim().starts_with('"') && "assert (,)".len() + condition.bare.len() + message.bare.len() == statement.bare.len());
    let lacks_matcher =
        packed.starts_with("expect(") && packed.ends_with(')') && !packed.contains(").");
    (is_mirrored(content) && !is_denied && !has("in"))
        || (is_about_true && !is_denied && !packed.contains("=="))
        || matches!(
            packed.as_str(),
            "assertTrue" | "asserttrue" | "assert1" | "assertnotFalse"
        )
        || holds_any(
            &statement.bare,
            &[" or True", "|| true", "True or ", "true ||"],
        )
        || (is_size
            && (packed.ends_with(">=0")
                || packed.ends_with(">=0)")
                || packed.ends_with("GreaterThanOrEqual(0)")))
        || lacks_matcher
        || is_tuple
}

fn strength_of(statement: &Statement, content: &[Token]) -> Strength {
    let names: Vec<_> = statement.words().map(folded).collect();
    let has = |list: &str| names.iter().any(|name| listed(list, name));
    let has_mark = |list: &str| {
        statement
            .tokens()
            .any(|token| matches!(token, Token::Mark(mark) if listed(list, mark)))
    };
    let is_denied = has("not notto tonot assertne assertnotequal notequal") || has_mark("!= !==");
    let packed = statement.bare.replace([' ', ';', ')'], "");
    let is_only_nonzero = [">0", ">=0", "!=0", "!=\"\"", "GreaterThan(0", "OrEqual(0"]
        .iter()
        .any(|end| packed.ends_with(end));
    let compares = has_mark("== ===")
        || names
            .iter()
            .any(|name| contains_any(name, "eq same") || name == "is" || name == "tobe");
    if is_always_true(statement, &names, content) {
        Strength::Vacuous
    } else if has(EXISTENCE) || (is_denied && has(NOTHING)) || is_only_nonzero {
        Strength::Existence
    } else if has(PARTIAL) || has_mark("< > <= >= || != !==") || (is_denied && compares) {
        Strength::Partial
    } else if !compares && is_truth_check(&names) {
        Strength::Existence
    } else {
        Strength::Exact
    }
}

/// `assert x` and `assert.ok(x)`, but not `assert.throws(x)`.
fn is_truth_check(names: &[String]) -> bool {
    let mut names = names.iter().filter(|name| !listed("self this", name));
    match (names.next(), names.next()) {
        (Some(first), Some(second)) if first == "assert" || first == "require" => {
            second == "error"
                || !contains_any(second, "throw reject error panic nil empty zero delta")
        }
        (Some(first), _) => listed(TRUTH, first),
        _ => false,
    }
}

/// The condition says when the test fails, so each comparison means its opposite.
fn strength_of_failing_if(condition: &Statement, content: &[Token]) -> Strength {
    let test = condition
        .bare
        .rsplit(';')
        .next()
        .unwrap_or_default()
        .trim_end_matches([' ', '{']);
    let is_never = test == "if false"
        || test == " false"
        || holds_any(test, &["false &&", "&& false"])
        || (test.contains("len(") && test.ends_with("< 0"));
    if is_never || (is_mirrored(content) && test.contains("!=")) {
        Strength::Vacuous
    } else if ["== nil", "err != nil", "== \"\"", "== 0", "< 0", "<= 0"]
        .iter()
        .any(|end| test.ends_with(end))
    {
        Strength::Existence
    } else if holds_any(
        test,
        &[
            "Contains",
            "HasPrefix",
            "HasSuffix",
            "len(",
            " < ",
            " > ",
            " && ",
            " == ",
        ],
    ) {
        Strength::Partial
    } else {
        Strength::Exact
    }
}
