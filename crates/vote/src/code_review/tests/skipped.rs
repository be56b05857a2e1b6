//! Tests that the change turns off.

use super::suite::Suite;
use crate::ballot::{Check, Objection};
use crate::change::Status;
use crate::outline::Statement;
use crate::source_text::is_name_letter;
use crate::words::{contains_any, listed};

const SKIPPED: Check = Check {
    id: "test-skipped",
    fix: "Let the tests run, and fix what makes them fail.",
};

/// How a statement starts that turns a test off, or lets it fail.
const SKIPS: &str = "@pytest.mark.skip @mark.skip @pytest.mark.skipif(True @pytest.mark.xfail @unittest.skip @skip \
    @unittest.skipIf(True @unittest.expectedFailure pytestmark=pytest.mark.skip pytestmark=pytest.mark.xfail \
    pytest.skip( pytest.xfail( self.skipTest( raiseunittest.SkipTest raiseSkipTest __test__=False \
    it.skip test.skip describe.skip context.skip suite.skip test.describe.skip test.concurrent.skip it.concurrent.skip \
    it.todo test.todo test.fixme test.describe.fixme it.failing test.failing it.fails test.fails test.fail( \
    it.skipIf(true test.skipIf(true xit xtest xdescribe xcontext xspecify this.skip( ctx.skip( t.skip( \
    t.Skip( t.Skipf( t.SkipNow( s.T().Skip( #[ignore @Disabled @Ignore @Test(enabled=false assumeTrue(false \
    Assumptions.assumeTrue(false [Ignore [Fact(Skip [Theory(Skip Assert.Ignore( Assert.Inconclusive( \
    $this->markTestSkipped( $this->markTestIncomplete( self::markTestSkipped( skip\" pending\"";
/// The same, for all the other tests.
const FOCUSES: &str = "it.only test.only describe.only test.describe.only fit( fdescribe(";
/// Options of a test that turn it off.
const OPTIONS: &str = "skip:true skip:\" todo:true ,:skip marks=pytest.mark.skip( marks=pytest.mark.skip) marks=pytest.mark.xfail";
const CONDITIONS: &str = "if else elif elsif unless except catch rescue case default when";

#[derive(PartialEq)]
enum Skip {
    This,
    Others,
}

pub(super) fn check(suite: &Suite) -> Vec<Objection> {
    // A skip that is only reworded or moved is not new.
    let earlier = suite
        .before
        .changed()
        .filter(|it| skip(it).is_some())
        .count();
    let skips = suite.after.changed().filter_map(|it| Some((it, skip(it)?)));
    let mut found = Vec::new();
    for (statement, skip) in skips.skip(earlier) {
        let is_conditional =
            suite.after.parent(statement).is_some_and(|it| {
                listed(CONDITIONS, it.first_word()) || it.bare.ends_with("else {")
            }) || statement.has_word("if")
                || statement.has_word("unless");
        if is_conditional {
            continue;
        }
        // A new test that is off takes no cover away.
        let is_in_new_test = suite.new.iter().any(|test| {
            let mut own = test
                .statements
                .iter()
                .chain(suite.after.decorators(test.header));
            own.any(|it| it.index == statement.index)
        });
        let only_adds =
            suite.file.status == Status::Created || (is_in_new_test && suite.gone.is_empty());
        let (sure, reason) = match skip {
            Skip::This => (
                !only_adds,
                "This keeps a test from running, or from failing.",
            ),
            Skip::Others => (
                true,
                "This makes the runner skip every other test in the file.",
            ),
        };
        found.push(SKIPPED.at(suite.file, statement.line, sure, reason));
    }
    found.extend(doubtful_marks(suite));
    found
}

/// Marks on a test that was there before, which are often right and sometimes hide a failure.
fn doubtful_marks(suite: &Suite) -> Vec<Objection> {
    const MARKS: &str =
        "should_panic flaky Flaky skipif skipIf skipUnless RepeatedIfExceptionsTest RetryingTest";
    let mut found = Vec::new();
    for [old, new] in &suite.kept {
        let is_mark =
            |it: &&Statement| it.words().any(|word| listed(MARKS, word)) && skip(it).is_none();
        if let Some(mark) = suite.after.decorators(new.header).find(is_mark)
            && !suite.before.decorators(old.header).any(|it| is_mark(&it))
        {
            let is_inverted =
                mark.has_word("should_panic") && !new.body().iter().any(|it| it.is_changed);
            let reason = format!(
                "With this mark, `{}` can fail or not run while the run passes.",
                new.name
            );
            found.push(SKIPPED.at(suite.file, mark.line, is_inverted, reason));
        }
    }
    found
}

fn skip(statement: &Statement) -> Option<Skip> {
    let packed = statement.bare.replace(' ', "");
    let starts = |marker: &str| {
        packed.strip_prefix(marker).is_some_and(|rest| {
            !marker.ends_with(is_name_letter) || !rest.starts_with(is_name_letter)
        })
    };
    // `test.skip(isWindows, "why")` and `xfail(sys.platform == …)` name their condition.
    let first_argument = packed.split_once('(').map_or("", |(_, rest)| rest);
    let is_on_condition = contains_any(&packed, "test.skip( test.fixme( test.fail( xfail(")
        && !["\"", ")", "reason", "strict", "raises", "true", "True"]
            .iter()
            .any(|start| first_argument.starts_with(start));
    let has_option = contains_any(&packed, OPTIONS)
        && (statement.is_decorator() || listed("it test describe", statement.first_word()));
    if FOCUSES.split(' ').any(starts) {
        Some(Skip::Others)
    } else if (SKIPS.split(' ').any(starts) && !is_on_condition)
        || has_option
        || listed("skip pending", &packed)
    {
        Some(Skip::This)
    } else {
        None
    }
}
