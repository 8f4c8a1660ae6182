//! Moves a model's `$dates` into its casts.

use crate::{
    fix::{
        context::{Context, Place},
        draft::Draft,
        layout::{
            before, comments_in, declaration_end, indent_at, mark_at, name_span, own_line_start, past_comment,
            previous_code,
        },
        splice::copy,
    },
    php::{Class, ClassKind, Key, Kind, MemberKind, Node, Span},
    scan::Clue,
    semantic::index::AppClass,
    version::Series,
};

const CASTS: Key = Key::exact("casts");

pub(super) fn to_casts<'a>(
    draft: &mut Draft<'a>,
    Place { context, finding, node: dates }: Place<'a, '_>,
) -> Option<()> {
    let (file, model) = (dates.file, dates.enclosing_class().filter(|class| class.kind == ClassKind::Class)?);
    let list = dates.initial_value().filter(|list| list.kind() == Kind::Array)?;
    let is_read = file.node(model.node).subtree().any(|node| node.is(Kind::Property, dates.key()));
    let is_column = |item: Node| matches!(item.kind(), Kind::String | Kind::ClassConstant);
    let declared_casts = model.member(MemberKind::Property, CASTS);
    if is_read || !list.children().all(is_column) || hides_or_is_hidden(context, model, dates, declared_casts.is_some())
    {
        return None;
    }
    let quote = if list.child(0)?.text().starts_with('"') { '"' } else { '\'' };
    let cast = format!(" => {quote}datetime{quote}");
    let Clue::UncastDates(uncast) = &finding.site.clue else { return None };
    let is_uncast = |item: &Node| uncast.binary_search(&item.id).is_ok();
    if let Some(reason) = doubt(context, model, dates, list) {
        draft.doubt(reason);
    }
    ["$dates", "$casts"].iter().for_each(|property| draft.doubt_if_unread_relative(model, &[property]));
    // Laravel 10 does not call `casts()`.
    let method = model.member(MemberKind::Method, const { Key::of("casts") });
    let method = method.filter(|method| {
        context.upgrade.to >= Series::major(11) && file.node(method.node).returned_values().count() == 1
    });
    let casts = match (declared_casts, method) {
        (Some(property), _) => file.node(property.node).initial_value()?,
        (None, Some(method)) => file.node(method.node).returned_values().last()?,
        (None, None) => {
            draft.edit(file, name_span(dates), "casts");
            list.children().for_each(|item| draft.insert(file, item.span().end, cast.as_str()));
            return Some(());
        }
    };

    let doc = model.member(MemberKind::Property, dates.key())?.doc;
    let end = declaration_end(dates)?;
    let start = if doc.range().is_empty() { dates.span().start } else { doc.start.min(dates.span().start) };
    let whole = Span { start, end: past_comment(file, end) };
    // `protected $table, $dates;` declares more than the one.
    let stands_alone = before(file, previous_code(file, start)).ends_with([';', '{', '}']);
    // A spread may hold a cast for one of the columns, which a later entry would replace.
    if casts.kind() != Kind::Array || casts.children().any(|item| item.kind() == Kind::Spread) || !stands_alone {
        return None;
    }
    // Eloquent puts a value into the database's format for a column in `$dates`, and not for a cast with a format.
    let with_format = casts.items().filter(|(_, cast)| {
        let cast = cast.string().and_then(|cast| cast.split_once(':'));
        cast.is_some_and(|(kind, _)| kind.contains("date"))
    });
    if let Some(column) = with_format.filter_map(|(column, _)| column?.string()).find(|column| list.lists(column)) {
        draft
            .doubt(format!("`{column}` has a cast with a format, so what you assign to it is now stored unconverted."));
    }
    let mut entries: Vec<String> = Vec::new();
    let mut comments: Vec<Span> = comments_in(file, whole).collect();
    comments.extract_if(.., |comment| is_stock(file.text(*comment))).for_each(|comment| draft.forget_comment(comment));
    let text = |comment: Span| copy(file, comment).trim_end().to_owned();
    for item in list.children().filter(is_uncast) {
        let next = list.children().find(|other| other.id > item.id).map_or(whole.end, |next| next.span().start);
        let is_beside = |comment: &mut Span| {
            (item.span().start..next).contains(&comment.start)
                && file.line_of(comment.start) == file.line_of(item.span().start)
        };
        entries.extend(comments.extract_if(.., |comment| comment.start < item.span().start).map(text));
        let beside: String = comments.extract_if(.., is_beside).map(|comment| format!(" {}", text(comment))).collect();
        entries.push(format!("{}{cast},{beside}", copy(file, item.span())));
    }
    entries.extend(comments.into_iter().map(text));
    draft.delete(file, whole);
    append(draft, casts, &entries)
}

fn lists_all(list: Node, columns: Node) -> bool {
    columns.children().all(|item| item.string().is_some_and(|column| list.lists(column)))
}

/// Why the casts may reach other columns than `$dates` did.
fn doubt<'a>(context: &'a Context<'a>, model: &Class, dates: Node<'a>, list: Node<'a>) -> Option<String> {
    let (world, children) = (context.target(), context.app().descendants(model.name.key));
    for child in &children {
        let declaration = |key| world.real(child.class.name.key, MemberKind::Property, key);
        let child_dates = declaration(dates.key()).and_then(|found| found.node()).filter(|found| *found != dates);
        let has_other_casts = declaration(CASTS)
            .is_some_and(|found| found.host != model.name.key && world.is_a(found.host, model.name.key));
        if child_dates.is_some_and(|other| !other.initial_value().is_some_and(|other| lists_all(other, list)))
            && !has_other_casts
        {
            return Some(format!(
                "`{}` has other `$dates`, and would inherit these casts.",
                child.class.display_name()
            ));
        }
    }
    let inherited = model.parent.as_ref().and_then(|parent| world.real(parent.key, MemberKind::Property, dates.key()));
    if let Some(found) = inherited
        && found.node().and_then(Node::initial_value).is_some_and(|other| !lists_all(list, other))
    {
        return Some(format!("These `$dates` hide other ones of `{}`.", found.owner.header().display_name()));
    }
    let family = || {
        children
            .iter()
            .map(|child| child.class.name.key)
            .chain([model.name.key])
            .flat_map(|class| context.app().ancestry(class))
    };
    let is_on_model = |read: &Node<'a>| {
        let is_inside = |relative: AppClass| relative.file.path == read.file.path && relative.node().contains(*read);
        match read.receiver() {
            Some(this) if this.kind() == Kind::This => family().any(is_inside),
            Some(_) => world.receiver(*read).classes().any(|class| world.is_a(class, model.name.key)),
            None => false,
        }
    };
    let uses = || context.app().nodes_named(dates.key()).filter(|node| node.kind() == Kind::Property).collect();
    if let Some(read) = context.shared.uses_of_dates.get_or_init(uses).iter().copied().find(is_on_model) {
        return Some(format!("`$dates` is also used at {}:{}.", read.file.path, read.file.line_of(read.span().start)));
    }
    for getter in ["getDates", "getCasts"] {
        let replaces_it = |relative: &AppClass| {
            let key = Key::of(getter);
            let method = relative.class.member(MemberKind::Method, key).map(|method| relative.file.node(method.node));
            method.is_some_and(|method| method.all_named(key).all(|call| call.kind() != Kind::StaticCall))
        };
        if let Some(relative) = family().find(replaces_it) {
            return Some(format!(
                "`{}` decides in `{getter}()` which columns are dates.",
                relative.class.display_name()
            ));
        }
    }
    let declares_casts = |child: &&AppClass| child.class.member(MemberKind::Property, CASTS).is_some();
    if let Some(child) = children.iter().find(declares_casts).filter(|_| dates.modifiers().restriction() == 0) {
        return Some(format!("`{}` would have to make its `$casts` public too.", child.class.display_name()));
    }
    let replaces_list = |node: Node| {
        let is_list = node.is(Kind::Property, CASTS) || node.is(Kind::Property, dates.key());
        let is_merged = |value: Node| value.all_named(node.key()).next().is_some();
        is_list && node.assigned_value().is_some_and(|value| !is_merged(value))
    };
    family()
        .find(|relative| relative.node().subtree().any(replaces_list))
        .map(|relative| format!("`{}` sets `$casts` or `$dates` as it runs.", relative.class.display_name()))
}

/// `$casts` is not merged along the lineage: a class's own replaces its parent's.
fn hides_or_is_hidden<'a>(context: &'a Context<'a>, model: &Class, dates: Node, has_casts: bool) -> bool {
    let world = context.target();
    let sources = model.traits.iter().chain(&model.parent);
    let mut inherited = sources.filter_map(|source| world.real(source.key, MemberKind::Property, CASTS));
    let is_filled = |owner: &Class| owner.name.short() != "HasAttributes";
    let relied_on = context.shared.inherited_dates.get_or_init(|| {
        let declarers = context.app().declarers(CASTS).iter();
        let inherited =
            |&class| world.real(class, MemberKind::Property, dates.key()).filter(|found| found.host != class);
        declarers.filter_map(|class| inherited(class)?.node()).collect()
    });
    (!has_casts && inherited.any(|found| is_filled(found.owner.header()))) || relied_on.contains(&dates)
}

/// The docblock that Laravel's own examples put above `$dates`, or one that only gives its type.
fn is_stock(comment: &str) -> bool {
    let mut lines = comment.lines().map(|line| line.trim_matches(|c: char| c.is_whitespace() || "/*".contains(c)));
    comment.starts_with("/**")
        && lines.all(|line| {
            line.is_empty() || line.starts_with("@var") || line == "The attributes that should be mutated to dates."
        })
}

/// Adds lines, each an item with its comma or a comment, to the end of an array.
fn append<'a>(draft: &mut Draft<'a>, array: Node<'a>, entries: &[String]) -> Option<()> {
    let (file, close) = (array.file, array.span().end - 1);
    let last = array.children().last().map(|item| item.span());
    let lacks_comma = last.filter(|item| mark_at(file, item.end, ',').is_none());
    if lacks_comma.is_some_and(|item| mark_at(file, item.end, ')').is_some_and(|at| at != close)) {
        return None;
    }
    match own_line_start(file, close) {
        Some(line) => {
            let outer = indent_at(file, close);
            let indent = last.filter(|item| own_line_start(file, item.start).is_some());
            let indent = indent.map_or_else(|| outer.repeat(2), |item| indent_at(file, item.start).to_owned());
            lacks_comma.iter().for_each(|item| draft.insert(file, item.end, ","));
            draft.insert(file, line, entries.iter().map(|entry| format!("{indent}{entry}\n")).collect::<String>());
        }
        None => {
            // Comments cannot stand inside one line, so they go above it.
            let (mut items, mut above) = (Vec::new(), String::new());
            let indent = indent_at(file, array.span().start);
            for entry in entries {
                let split = entry.split_inclusive(',').next().filter(|_| !entry.starts_with(['/', '#']));
                let (item, comment) = entry.split_at(split.map_or(0, str::len));
                items.extend(item.strip_suffix(','));
                above.extend((!comment.is_empty()).then(|| format!("{indent}{}\n", comment.trim())));
            }
            if !above.is_empty() {
                draft.insert(file, file.line_span(file.line_of(array.span().start)).start, above);
            }
            match last {
                Some(item) => draft.insert(file, item.end, format!(", {}", items.join(", "))),
                None => draft.insert(file, close, items.join(", ")),
            }
        }
    }
    Some(())
}
