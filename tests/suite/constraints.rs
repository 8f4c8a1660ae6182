//! Random Composer constraints: each operation on them agrees with what they allow.

use std::ops::RangeBounds;

use ascend::version::{Constraint, PackageVersion};
use fastrand::Rng;

fn version(random: &mut Rng) -> String {
    let numbers: Vec<String> = (0..random.u8(1..=3)).map(|_| random.u8(..3).to_string()).collect();
    numbers.join(".") + random.choice(["", "", "", "", "-beta1", "-RC2", "-p1", "-dev"]).unwrap()
}

fn term(random: &mut Rng) -> String {
    match random.u8(..10) {
        0 => format!("{}.*", random.u8(..3)),
        1 => format!("{} - {}", version(random), version(random)),
        2 => random.choice(["*", "dev-main", "dev-next"]).unwrap().to_owned(),
        _ => random.choice(["", "^", "^", "~", ">", ">=", "<", "<=", "!="]).unwrap().to_owned() + &version(random),
    }
}

#[test]
fn unions_intersections_and_ranks_agree_with_their_parts() {
    let (mut random, mut allowed) = (Rng::with_seed(9), 0);
    let parse = |text: &str| text.parse::<Constraint>().unwrap();
    for _ in 0..1000 {
        let [a, b, c, d] = [(); 4].map(|()| term(&mut random));
        let text = format!("{a}, {b} || {c} | {d}");
        let (whole, parts) = (parse(&text), [a, b, c, d].map(|term| parse(&term)));
        let narrowed = whole.intersection(&parts[0]);
        assert!(whole.first_version().is_none_or(|first| whole.allows(&first)), "{text}");
        for written in (0..20).map(|_| version(&mut random)).chain(["dev-main".to_owned()]) {
            let version: PackageVersion = written.parse().unwrap();
            let [a, b, c, d] = parts.each_ref().map(|part| part.allows(&version));
            let expected = (a && b) || c || d;
            assert_eq!(whole.allows(&version), expected, "{text}: {written}");
            assert_eq!(whole.intersects(&Constraint::exactly(&version)), expected, "{text}: {written}");
            assert_eq!(narrowed.allows(&version), expected && a, "{text}: {written}");
            let has_its_rank = whole.ranks().any(|span| span.contains(&version.rank()));
            assert!(written == "dev-main" || has_its_rank == expected, "{text}: {written}");
            allowed += usize::from(expected);
        }
    }
    assert!((5000..16_000).contains(&allowed), "{allowed} of 21,000 versions were allowed");
}
