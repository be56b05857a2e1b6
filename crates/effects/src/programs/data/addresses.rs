//! Where a database is, and whether tests may do with it as they like.

use super::table::is_among;

/// Whether a name or an address is that of a database on this machine that tests make and drop.
pub fn is_throwaway(address: &str) -> bool {
    let place = address.split('?').next().unwrap_or_default();
    let (server, name) = place.rsplit_once('/').unwrap_or(("", place));
    let is_file = is_among("sqlite*|file:*", place);
    let host = server.rsplit(['@', '/']).next().unwrap_or_default();
    (is_file && is_among("*:memory:*|*:/tmp/*|*///tmp/*", place))
        || ((is_file || is_local(host))
            && is_among(
                "*_test|*-test|*_testing|test_*|*_shadow|shadow|*test.db|*test.sqlite*",
                name,
            ))
}

pub fn is_local(host: &str) -> bool {
    is_among(
        "|localhost|localhost:*|127.0.0.1*|::1|[::1]*|0.0.0.0*|/*",
        host,
    )
}

/// The host of a URL or of a bare host name, if it is another machine and neither it nor the database is named for
/// tests. A name without a dot is a container's.
pub fn real_server(address: &str) -> Option<&str> {
    let place = address.split('?').next().unwrap_or_default();
    if is_among("sqlite*|file:*|*:sqlite:*|*:h2:*", place) {
        return None;
    }
    let rest = place.split_once("://").map_or(place, |(_, rest)| rest);
    let rest = rest.rsplit('@').next().unwrap_or_default();
    let host = rest.split(['/', ':', ';', ',']).next().unwrap_or_default();
    let is_nearby =
        is_local(host) || is_among("*.localhost|*.local|*.docker.internal|*.test", host);
    let mut words = rest.split(|letter: char| !letter.is_ascii_alphanumeric());
    let is_for_tests = words.any(|word| {
        is_among(
            "test|tests|testing|testdb|ci|e2e|shadow",
            &word.to_ascii_lowercase(),
        )
    });
    (host.contains('.') && !is_nearby && !is_for_tests).then_some(host)
}
