//! Two constraints and some versions, a line each: the operations on sets must agree with `allows`.

#![no_main]

#[allow(dead_code, unused_imports)]
#[path = "../../src/version/mod.rs"]
mod version;

use version::{Constraint, PackageVersion};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.lines();
    let (Some(first), Some(second)) = (lines.next(), lines.next()) else { return };
    let (Ok(a), Ok(b)) = (first.parse::<Constraint>(), second.parse::<Constraint>()) else { return };
    let (both, either) = (a.intersection(&b), format!("{first} || {second}").parse());
    assert_eq!(a.intersects(&b), b.intersects(&a));
    assert!(a.first_version().is_none_or(|version| a.allows(&version)));

    for version in lines.filter_map(|line| line.parse().ok()).chain(a.first_version()).chain(b.first_version()) {
        assert_eq!(both.allows(&version), a.allows(&version) && b.allows(&version));
        assert_eq!(a.intersects(&Constraint::exactly(&version)), a.allows(&version));
        assert!(
            either.iter().all(|own: &Constraint| own.allows(&version) == (a.allows(&version) || b.allows(&version)))
        );
        if let PackageVersion::Numbered(_) = version {
            assert_eq!(version.to_string().parse::<PackageVersion>().unwrap().major_minor(), version.major_minor());
        }
    }
});
