//! The English by which Laravel derives names, for the nouns that tables and routes are mostly named after.

/// Whole words without a plural of their own.
const UNCOUNTABLE: [&str; 26] = [
    "advice",
    "audio",
    "chassis",
    "data",
    "education",
    "emoji",
    "equipment",
    "evidence",
    "feedback",
    "fish",
    "food",
    "furniture",
    "homework",
    "information",
    "knowledge",
    "management",
    "metadata",
    "money",
    "music",
    "news",
    "progress",
    "research",
    "series",
    "sms",
    "species",
    "staff",
];
/// Whole words that follow no rule.
const IRREGULAR: [(&str, &str); 16] = [
    ("bus", "buses"),
    ("cache", "caches"),
    ("child", "children"),
    ("cookie", "cookies"),
    ("criterion", "criteria"),
    ("hero", "heroes"),
    ("index", "indices"),
    ("leaf", "leaves"),
    ("life", "lives"),
    ("man", "men"),
    ("medium", "media"),
    ("menu", "menus"),
    ("movie", "movies"),
    ("person", "people"),
    ("quiz", "quizzes"),
    ("woman", "women"),
];
/// The first ending that fits is taken, in either direction.
const ENDINGS: [(&str, &str); 16] = [
    ("status", "statuses"),
    ("alias", "aliases"),
    ("campus", "campuses"),
    ("analysis", "analyses"),
    ("elf", "elves"),
    ("alf", "alves"),
    ("ay", "ays"),
    ("ey", "eys"),
    ("oy", "oys"),
    ("uy", "uys"),
    ("y", "ies"),
    ("ss", "sses"),
    ("x", "xes"),
    ("ch", "ches"),
    ("sh", "shes"),
    ("", "s"),
];

/// `OrderLine` as `order_line`.
pub fn snake(name: &str) -> String {
    let separated =
        name.char_indices().flat_map(|(at, c)| (at > 0 && c.is_uppercase()).then_some('_').into_iter().chain([c]));
    separated.collect::<String>().to_lowercase()
}

pub fn plural(noun: &str) -> String {
    if singular(noun) != noun { noun.to_owned() } else { inflect(noun, |pair| pair) }
}

pub fn singular(noun: &str) -> String {
    let is_singular =
        ENDINGS.iter().any(|(one, _)| one.ends_with('s') && noun.ends_with(one)) || last_word(noun) == "bus";
    if is_singular { noun.to_owned() } else { inflect(noun, |(one, many)| (many, one)) }
}

fn last_word(noun: &str) -> &str {
    noun.rsplit(['_', '-']).next().unwrap_or(noun)
}

type Pair = (&'static str, &'static str);

fn inflect(noun: &str, direction: fn(Pair) -> Pair) -> String {
    let words = UNCOUNTABLE
        .map(|word| (word, word))
        .into_iter()
        .chain(IRREGULAR.map(direction))
        .filter(|(from, _)| *from == last_word(noun));
    let swapped =
        words.chain(ENDINGS.map(direction)).find_map(|(from, to)| Some(format!("{}{to}", noun.strip_suffix(from)?)));
    swapped.unwrap_or_else(|| noun.to_owned())
}

#[test]
fn nouns_go_both_ways() {
    for (one, many) in [
        ("order_line", "order_lines"),
        ("category", "categories"),
        ("key", "keys"),
        ("address", "addresses"),
        ("medium", "media"),
        ("news", "news"),
        ("person", "people"),
        ("menu", "menus"),
        ("bookshelf", "bookshelves"),
        ("order_status", "order_statuses"),
    ] {
        assert_eq!((plural(one).as_str(), singular(many).as_str()), (many, one));
        assert_eq!(singular(one), one);
    }
    assert_eq!(snake("OrderLine"), "order_line");
}
