//! Values that follow from the habits of packages.

use super::{Inferred, Question};
use crate::{
    kb::{
        habits::{HABITS, Keys},
        wildcard,
    },
    php::{ClassKind, Key, Kind, Node, PhpFile},
    semantic::{flow::chain, index::class_named_by, world::World},
};

impl<'a> World<'a> {
    /// A package's classes change their names, so a habit lists those of all releases.
    fn first_installed(&self, classes: &Keys) -> Option<Inferred> {
        classes.iter().find(|class| self.class(*class).is_some()).map(Inferred::object)
    }

    fn is_any_of(&self, value: Inferred, classes: &Keys) -> bool {
        value.classes().any(|class| classes.iter().any(|ancestor| self.is_a(class, ancestor)))
    }

    pub(super) fn injected_param(&self, closure: Node<'a>, param: Node<'a>) -> Option<Inferred> {
        let (call, _) = closure.as_argument().filter(|(call, _)| closure.is_closure() && call.is_method_call())?;
        let (receiver, name) = (self.receiver(call), param.written_name());
        let mut habits = HABITS.closure_parameters.iter().filter(|habit| self.is_any_of(receiver, &habit.given_to));
        habits.find_map(|habit| {
            let is_passed_first = habit.itself_in.include(call.key()) && closure.params().next() == Some(param);
            if is_passed_first || habit.itself.include(name) {
                Some(receiver)
            } else {
                self.first_installed(habit.by_name.get(name)?)
            }
        })
    }

    pub(super) fn habitual_result(&self, call: Node<'a>) -> Option<Inferred> {
        let habit = HABITS.results.iter().find(|habit| match call.kind() {
            Kind::FunctionCall => habit.function.include(call.key()) && (!habit.bare || call.child(0).is_none()),
            _ => habit.method.include(call.key()) && self.is_any_of(self.receiver(call), &habit.on),
        })?;
        self.first_installed(&habit.gives)
    }

    /// The result of a method that states none.
    pub(super) fn fluent_result(&self, call: Node<'a>, receiver: Inferred) -> Option<Inferred> {
        let habit = HABITS.fluent.iter().find(|habit| self.is_any_of(receiver, &habit.on))?;
        (!habit.except.include(call.written_name())).then_some(receiver)
    }

    /// `$this` in a closure of a Pest test: the test case, then the traits that it is given.
    pub(super) fn test_case(&self, node: Node<'a>) -> Option<Inferred> {
        node.enclosing_class().is_none().then_some(())?;
        let habit = &HABITS.test_closures;
        let is_test = |call: &Node| call.kind() == Kind::FunctionCall && habit.given_to.include(call.key());
        let is_binding = |call: &Node| {
            call.is_call()
                && habit.bound_by.include(call.key())
                && call.argument(0).and_then(Node::named_class).is_some()
                && call.arguments().all(|given| !given.value.is_closure())
        };
        // The calls of the outermost chain that takes a closure around the node.
        let closures = node.ancestors().filter(|outer| outer.is_closure());
        let chains = closures
            .filter_map(|closure| Some(std::iter::successors(Some(closure.as_argument()?.0), |call| call.receiver())));
        let calls = chains.filter(|calls| calls.clone().any(|call| is_test(&call) || is_binding(&call))).last()?;
        // `uses(TestCase::class)->beforeEach(...)` names the class of its own hooks.
        if calls.clone().any(|call| is_test(&call)) {
            let of_file = || self.bound_by(self.bindings_for(node.file)).unwrap_or(Inferred::UNKNOWN);
            Some(self.remembered(node.file.root(), Question::TestCase, of_file)).filter(|value| value.has_classes())
        } else {
            self.bound_by(calls.filter(is_binding).collect())
        }
    }

    fn bound_by(&self, bindings: Vec<Node<'a>>) -> Option<Inferred> {
        let named = bindings.into_iter().flat_map(Node::arguments).filter_map(|named| class_named_by(named.value));
        let is_trait = |key: &Key| self.class(*key).is_some_and(|class| class.header().kind == ClassKind::Trait);
        let (traits, classes): (Vec<Key>, Vec<Key>) = named.partition(is_trait);
        let test_case = classes
            .first()
            .copied()
            .map(Inferred::object)
            .or_else(|| self.first_installed(&HABITS.test_closures.default))?;
        Some(traits.into_iter().fold(test_case, Inferred::with_class))
    }

    /// `$this` in a view: the components that render it.
    pub(super) fn view_owner(&self, node: Node<'a>) -> Option<Inferred> {
        (node.file.path.ends_with(".blade.php") && node.enclosing_class().is_none()).then_some(())?;
        let is_bound = |class: &Key| self.is_any_of(Inferred::object(*class), &HABITS.views.bound_to);
        let mut owners = self.conventions.renderers(node.file).into_iter().filter(is_bound);
        let first = Inferred::object(owners.next()?);
        Some(owners.fold(first, Inferred::with_class))
    }

    /// Those in the file itself, then those of the settings in the folders above it.
    fn bindings_for(&self, test: &'a PhpFile) -> Vec<Node<'a>> {
        let (path, name) = (test.path.as_str(), &HABITS.test_closures.settings);
        let folders = path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]);
        let settings = folders.filter_map(|folder| Some((folder, self.app.file(&format!("{folder}{name}"))?)));
        let for_folders = settings.flat_map(|(folder, file)| {
            bindings(file).filter(move |call| folders_of(*call).any(|scope| covers(scope, &path[folder.len()..])))
        });
        bindings(test).filter(|call| folders_of(*call).next().is_none()).chain(for_folders).collect()
    }
}

/// `uses(TestCase::class)` and `pest()->extend(TestCase::class)`.
fn bindings(file: &PhpFile) -> impl Iterator<Item = Node<'_>> {
    let calls = HABITS.test_closures.bound_by.iter().flat_map(|name| file.nodes_named(name));
    calls.filter(|call| call.is_call() && call.enclosing_function().is_none())
}

/// The arguments of the `->in()` that limits a binding.
fn folders_of(binding: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let limits = chain(binding).filter(|call| call.key() == const { Key::of("in") });
    limits.flat_map(Node::arguments).map(|argument| argument.value)
}

/// A folder that is computed, such as `__DIR__`, is taken to hold the test.
fn covers(scope: Node, path: &str) -> bool {
    scope.string().map(|folder| folder.trim_start_matches("./").trim_end_matches('/')).is_none_or(|folder| {
        matches!(folder, "" | ".") || wildcard(folder, path) || wildcard(&format!("{folder}/*"), path)
    })
}
