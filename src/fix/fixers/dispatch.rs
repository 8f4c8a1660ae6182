//! Replaces the `dispatchNow()` helpers, which ran any job in place.

use crate::{
    fix::{
        certainty::{is_typed_parameter, sources_of},
        context::{Context, Place},
        draft::Draft,
        hierarchy::rival_of_call,
        layout::{name_span, open_parenthesis},
    },
    php::{Key, Kind, Node, Role, Span},
    semantic::infer::Inferred,
};

/// `dispatchSync()` is the same for a job that is not queueable. It serialises one that is, and drops its result.
pub(super) fn in_place<'a>(draft: &mut Draft<'a>, Place { context, node: call, .. }: Place<'a, '_>) -> Option<()> {
    const DISPATCHABLE: Key = Key::of(r"Illuminate\Foundation\Bus\Dispatchable");
    let (world, file) = (context.start(), call.file);
    let builds_job = call.is_method_call() && world.target(call)?.1.owner.key() == DISPATCHABLE;
    let job = if builds_job { world.receiver(call) } else { world.value(call.arguments().next()?.value) };
    // A docblock may claim another class than the job has.
    let is_proved =
        |source: Node| source.kind() == Kind::New || source.kind() == Kind::This || is_typed_parameter(source);
    let is_known = builds_job || sources_of(world, call.arguments().next()?.value).into_iter().all(is_proved);
    if is_known && is_never_queued(context, job) && rival_of_call(context, call, "dispatchSync").is_none() {
        draft.edit(file, name_span(call), if call.is_method_call() { "dispatchSync" } else { "dispatch_sync" });
        return Some(());
    }
    // The bus keeps its own `dispatchNow()`.
    let bus = draft.class(call, r"Illuminate\Support\Facades\Bus");
    let head = Span { end: open_parenthesis(call)?, ..call.span() };
    match call.receiver().map(|receiver| (receiver, receiver.kind())) {
        _ if call.children().any(|argument| argument.kind() == Kind::Spread && argument.child(0).is_none()) => {
            return None;
        }
        None | Some((_, Kind::This)) if !builds_job => {
            call.arguments().all(|argument| argument.name.is_none()).then_some(())?;
            draft.edit(file, head, format!("{bus}::dispatchNow"))
        }
        Some((class, Kind::ClassName(role))) if builds_job => {
            let class = if matches!(role, Role::Own | Role::Parent) { "static" } else { class.text() };
            draft.edit(file, head, format!("{bus}::dispatchNow(new {class}"));
            draft.insert(file, call.span().end, ")");
        }
        _ => return None,
    }
    draft.is_compatible = Some(true);
    Some(())
}

fn is_never_queued<'a>(context: &'a Context<'a>, job: Inferred) -> bool {
    const SHOULD_QUEUE: Key = Key::of(r"Illuminate\Contracts\Queue\ShouldQueue");
    let world = context.start();
    let is_plain = |class: Key| {
        let lineage = world.lineage(class);
        !lineage.has_unknown_parent && !lineage.contains(SHOULD_QUEUE)
    };
    let with_descendants =
        |class| context.app().descendants(class).into_iter().map(|child| child.class.name.key).chain([class]);
    job.builtin.is_empty() && job.has_classes() && job.classes().flat_map(with_descendants).all(is_plain)
}
