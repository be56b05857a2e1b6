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
"#;

#[test]
fn finds_exactly_the_marked_secrets() {
    for line in LINES.lines() {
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
    }
}
