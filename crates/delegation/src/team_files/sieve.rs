//! Rules out most triggers without matching them: a Bloom filter of the three-byte runs in a cue.

use super::cue::{Cue, Kind, base_name, spaced};

const BITS: usize = 1 << 14;

/// The bits of four runs without which a trigger can't fire. Bit 0 is always set, and stands in where it has none.
pub type Mark = [u8; 8];

pub struct Sieve([u8; BITS / 8]);

impl Sieve {
    pub fn of(cue: &Cue) -> Self {
        let mut sieve = Self([0; BITS / 8]);
        for bit in cue
            .texts()
            .flat_map(|(kind, text)| bits(kind, text))
            .chain([0])
        {
            sieve.0[usize::from(bit / 8)] |= 1 << (bit % 8);
        }
        sieve
    }

    pub fn mark(kind: Kind, pattern: &str) -> Mark {
        let phrase = spaced(pattern);
        let plain_pieces: Vec<&str> = match kind {
            Kind::Path => {
                let before_choices = pattern
                    .trim_start_matches("./")
                    .split(['{', '[', '\\'])
                    .next()
                    .unwrap_or_default();
                before_choices
                    .split(['*', '?'])
                    .map(|piece| piece.trim_matches('/'))
                    .collect()
            }
            Kind::Command => pattern.split_whitespace().map(base_name).collect(),
            Kind::Words => vec![&phrase],
        };
        let runs: Vec<u16> = plain_pieces
            .iter()
            .flat_map(|piece| bits(kind, piece.as_bytes()))
            .collect();
        let spread = [0, 1, 2, 3].map(|third| {
            runs.get(runs.len().saturating_sub(1) * third / 3)
                .map_or([0; 2], |bit| bit.to_le_bytes())
        });
        spread.as_flattened().try_into().unwrap_or_default()
    }

    pub fn passes(&self, mark: &Mark) -> bool {
        let is_set = |bit: u16| {
            self.0
                .get(usize::from(bit / 8))
                .is_some_and(|byte| byte & 1 << (bit % 8) != 0)
        };
        mark.as_chunks()
            .0
            .iter()
            .all(|&bytes| is_set(u16::from_le_bytes(bytes)))
    }
}

fn bits(kind: Kind, text: &[u8]) -> impl Iterator<Item = u16> {
    let hash = move |&[a, b, c]: &[u8; 3]| {
        u32::from_le_bytes([a, b, c, kind as u8]).wrapping_mul(0x9e37_79b1)
    };
    text.array_windows()
        .map(move |run| (hash(run) >> (u32::BITS - BITS.ilog2())) as u16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_trigger_that_fires_is_ruled_out_and_most_others_are() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = |pieces: &[&str], glue: &str| {
            (0..random.usize(1..4))
                .map(|_| *random.choice(pieces).unwrap())
                .collect::<Vec<_>>()
                .join(glue)
        };
        let names = ["db", "src", "Café", "a.sql", "main.rs", "x"];
        let globs = [
            "db",
            "src",
            "Café",
            "*.sql",
            "**",
            "*",
            "ma?n.rs",
            "{db,src}",
            "[a-z].sql",
            ".",
            "",
        ];
        let (mut fired, mut passed) = (0, 0);
        for _ in 0..5000 {
            let mut cue = Cue::default();
            cue.add_path(text(&names, "/").as_ref());
            cue.add_command("src", &[text(&names, "/"), text(&names, "/")]);
            cue.add_text(&text(&names, ", "));
            let sieve = Sieve::of(&cue);
            for (kind, pattern) in Kind::ALL.into_iter().zip([
                text(&globs, "/"),
                format!("./src {}", text(&names, " ")),
                text(&names, "-"),
            ]) {
                let (fires, passes) = (
                    cue.fires(kind, &pattern),
                    sieve.passes(&Sieve::mark(kind, &pattern)),
                );
                assert!(passes || !fires, "{pattern} in {cue:?}");
                (fired, passed) = (fired + usize::from(fires), passed + usize::from(passes));
            }
        }
        assert!(
            fired > 1000 && passed < 7500,
            "{fired} fired, {passed} passed"
        );
    }
}
