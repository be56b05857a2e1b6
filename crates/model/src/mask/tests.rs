use super::*;

/// Each line has its secrets between `«` and `»`.
const LINES: &str = r#"
export API_KEY=«abc123» && make
DB_PASS='«two words»' PGPASSWORD="«a\"b»" psql
TOKEN= make; TOKEN=$GITHUB_TOKEN make; SECRET=$(cat key) make; token: ${{ secrets.X }}
curl -d '{"password": "«hunter2»", "max_tokens": 100}' "https://api.test/?access_token=«xyz»&page=2"
curl -d "{\"apiKey\":\"«hunter2»\"}"
curl -H 'Authorization: Bearer «abc.def»' -H "X-Api-Key: «k»" -H "Cookie: «a=1; b=2»"
curl -H "Authorization: Bearer $TOKEN" -u admin:«hunter2» https://api.test:8080/a@b
psql postgres://app:«p@ss»@db/shop -c "alter role app password '«é»'"
tool --password «hunter2» --token=«t» --no-password file --password-stdin --secret --other
mysql -u root -p«hunter2» shop; mkdir -pv out; mysql -p shop
docker login -u me -p «hunter2»; docker run -u 1000:1000 -p 80:80 web
function login(token: any, password: string) { secret = null }
aws configure set aws_secret_access_key «abc/def»
echo $npm_config_cache_folder_for_everything sk-learn-is-a-library-for-python; git commit -m 'Fix the token refresh'
curl 'https://maps.test/?key=«abc»&page=2&sig=«a%2Fb»' 'https://x.test/?monkey=1'
os.getenv('API_KEY', '«abc»'); process.env.API_KEY || "«abc»"; fields = ["password", "email"]
config("SECRET_KEY", default="«abc»"); <password>«abc»</password> <token>text
ENV DB_PASSWORD «abc»
npm config set //registry.test/:_authToken «abc»
<add key="ApiKey" value="«abc»"/> <add key="Theme" value="dark"/>
password:⏎  «hunter2hunter2»⏎secret: |⏎  «hunter2hunter2»⏎API_KEY = (⏎    "«abc»"⏎)
- name: DB_PASSWORD⏎  value: «abc»⏎- name: PORT⏎  value: 80
TOKEN=⏎PORT=3000⏎secret:⏎  secretName: shop⏎if not password:⏎    raise Missing()
gh secret set API_KEY --body «abc»; gh pr create --body text; fly secrets set STRIPE=«abc» --app shop
kubectl create secret generic db --from-literal=url=«abc»; aws ssm put-parameter --name a --value «abc»
echo -n «abc» | docker login --password-stdin; printf '%s' "«abc»" | wrangler secret put A; echo abc | wc
gh auth login --with-token <<< «abc»; bc <<< 1+1; echo "$TOKEN" | docker login --password-stdin
./deploy «Zq77x9Lm4Tt7Vb2Nw» parseUtf8ToBase64Url 45a4df0c382481a5bbe463a082a9c64f92b285f5
"#;

#[test]
fn finds_exactly_the_marked_secrets() {
    for line in LINES.lines() {
        let line = line.replace('⏎', "\n");
        let expected: String = line
            .split(['«', '»'])
            .step_by(2)
            .collect::<Vec<_>>()
            .join(MASK);
        assert_eq!(mask(&line.replace(['«', '»'], "")), expected);
    }
}

#[test]
fn a_shape_outranks_a_name() {
    let text = format!("TOKEN=ghp_{0} echo ghp_{0}.", "aB3".repeat(12));
    let found: Vec<_> = find(&text)
        .into_iter()
        .map(|secret| (secret.span.len(), secret.kind))
        .collect();
    assert_eq!(found, [(40, SecretKind::Token("GitHub token")); 2]);
}

#[test]
fn masks_a_private_key_even_when_it_is_cut_short() {
    let begin = concat!("-----BEGIN RSA ", "PRIVATE KEY-----");
    assert_eq!(
        mask(&format!("{begin}\nMIIB\n-----END x")),
        format!("{begin}***\n\n-----END x")
    );
    assert_eq!(mask(&format!("{begin}\nMIIB")), format!("{begin}***\n"));
}

#[test]
fn any_text_gives_ordered_spans() {
    let pieces: Vec<&str> = LINES
        .split_inclusive([' ', '=', '"', '\'', ':', '\\', '«', '/'])
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let text: String = (0..random.usize(..12))
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect();
        assert!(
            find(&text).is_sorted_by(|first, next| first.span.end <= next.span.start),
            "{text}"
        );
        mask(&text);
        find_certain(&text);
    }
}

/// Made of pieces, so that no scanner takes this file for a leak.
fn github_token() -> String {
    ["ghp", "_Zq77x9Lm4Tt7Vb2Nw", "k3Jd8Hs5Gf1Pa6Yc0Xe"].concat()
}

fn certain(text: &str) -> Vec<&str> {
    let secrets = find_certain(text).into_iter();
    secrets.map(|secret| &text[secret.span]).collect()
}

#[test]
fn only_generated_values_are_certain() {
    let (token, random) = (github_token(), "Zq77x9Lm4Tt7Vb2Nw");
    let text = format!("é\nusing {token}.\npostgres://app:{random}@db\nDB_PASSWORD={random}\n");
    assert_eq!(certain(&text), [&token, random, random]);
    for text in [
        format!("ghp_{}", "x".repeat(36)),
        format!("ghp_{}", "1234567890abcdefghijABCDEFGHIJ123456"),
        format!("AKIA{}", "IOSFODNN7EXAMPLE"),
        format!(r#"{{"nextToken": "{random}", "id": "{random}"}} NEXT_PUBLIC_KEY={random}"#),
        "password = readPasswordFromTerminal2(); postgres://app:postgres@db".into(),
        "sourceMappingURL=data:application/json;base64,eyJ2ZXJzaW9uIjozLCJzb3VyY2VzIjpbImEudHMiXX0"
            .into(),
    ] {
        assert_eq!(certain(&text), [""; 0]);
    }
}

#[test]
fn a_private_key_is_certain_only_with_a_body() {
    let begin = concat!("-----BEGIN ", "PRIVATE KEY-----");
    let line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7/k3Jd8Hs5Gf1";
    for between in ["\n", "\r\n", "\\n", "\nkey.pem:12:+"] {
        let text =
            format!("key: \"{begin}{between}{line}{between}{line}{between}Ab==\n-----END x\nmore");
        let found = certain(&text).concat();
        assert!(
            found.matches(line).count() == 2 && found.ends_with("Ab==\n"),
            "{between:?}: {found}"
        );
    }
    let short = "\nZq77x9Lm4Tt7Vb2Nw\n";
    assert_eq!(certain(&format!("{begin}{short}-----END x")), [short]);
    assert_eq!(
        certain(&format!(
            "if (text.startsWith('{begin}')) parsePkcs8PrivateKey(text)"
        )),
        [""; 0]
    );
}

#[test]
fn known_values_are_found_as_a_plain_search_finds_them() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut word = |letters| -> String {
        (0..random.usize(letters))
            .map(|_| random.char('a'..='c'))
            .collect()
    };
    for _ in 0..500 {
        let values: Vec<String> = (0..6).map(|_| word(2..6)).collect();
        let text = word(0..40);
        let (mut expected, mut at) = (Vec::new(), 0);
        while at < text.len() {
            let starting = values.iter().filter(|value| text[at..].starts_with(*value));
            let length = starting.map(String::len).max();
            expected.extend(length.map(|length| at..at + length));
            at += length.unwrap_or(1);
        }
        let known: KnownValues<()> = values.into_iter().map(|value| (value, ())).collect();
        assert_eq!(
            known.find(&text).map(|(span, ())| span).collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn a_token_is_found_after_a_colour_code_or_an_escape() {
    let token = github_token();
    for before in ["\x1b[1;31m", "first\\n", "token%3D"] {
        assert_eq!(
            certain(&format!("{before}{token}\x1b[0m")),
            [&token],
            "{before:?}"
        );
    }
}
