/// A name reduced to 64 bits, so that threads compare names without sharing a table of them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub u64);

impl Key {
    /// The key of a node that has no name, such as a call of `$object->$method()`.
    pub const NONE: Self = Self(0);

    /// For classes, functions and methods, whose names ignore case.
    pub const fn of(name: &str) -> Self {
        Self::hash::<true>(name.as_bytes())
    }

    /// The same for a list of names, while compiling.
    pub const fn all<const N: usize>(names: [&str; N]) -> [Self; N] {
        let (mut keys, mut position) = ([Self::NONE; N], 0);
        while position < N {
            keys[position] = Self::of(names[position]);
            position += 1;
        }
        keys
    }

    /// For variables, properties and constants, whose names do not.
    pub const fn exact(name: &str) -> Self {
        Self::hash::<false>(name.as_bytes())
    }

    /// Our own, since the keys of the names that checks watch are made while compiling.
    const fn hash<const FOLDS_CASE: bool>(name: &[u8]) -> Self {
        let (mut hash, mut rest) = (mix(0x243f_6a88_85a3_08d3 ^ name.len() as u64), name);
        while let Some((word, more @ [_, ..])) = rest.split_first_chunk() {
            let word = u64::from_le_bytes(*word);
            (hash, rest) = (mix(hash ^ if FOLDS_CASE { lower_case(word) } else { word }), more);
        }
        // The last word may overlap the one before; the length tells such names apart.
        let last = match (name.last_chunk(), name.first_chunk(), name.last_chunk(), name) {
            (Some(word), ..) => u64::from_le_bytes(*word),
            (_, Some(head), Some(tail), _) => {
                u32::from_le_bytes(*head) as u64 | (u32::from_le_bytes(*tail) as u64) << 32
            }
            (.., []) => 0,
            _ => u64::from_le_bytes([name[0], name[name.len() / 2], name[name.len() - 1], 0, 0, 0, 0, 0]),
        };
        Self(mix(hash ^ if FOLDS_CASE { lower_case(last) } else { last }))
    }
}

const fn mix(word: u64) -> u64 {
    let product = word as u128 * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

/// Eight bytes at once. As in PHP, only ASCII letters have a case.
const fn lower_case(word: u64) -> u64 {
    const EACH: u64 = u64::MAX / 0xff;
    let low_bits = word & (EACH * 0x7f);
    let (from_a, past_z) = (low_bits + EACH * (0x80 - b'A' as u64), low_bits + EACH * (0x7f - b'Z' as u64));
    word | (from_a & !past_z & !word & (EACH * 0x80)) >> 2
}

#[test]
fn names_share_a_key_only_if_php_takes_them_for_the_same() {
    let mut seen = std::collections::HashSet::new();
    for length in 1..=25 {
        for (position, character) in (0..length).flat_map(|at| ('!'..='~').chain(['é', 'É']).map(move |c| (at, c))) {
            let name = format!("{}{character}{}", " ".repeat(position), " ".repeat(length - position - 1));
            assert_eq!(Key::of(&name), Key::exact(&name.to_ascii_lowercase()), "{name:?}");
            assert!(seen.insert(Key::exact(&name)), "{name:?}");
        }
    }
}
