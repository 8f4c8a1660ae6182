use php_ast::{
    Arg, ArrayElement, AssignExpr, AssignOp, BinaryExpr, BinaryOp, CallableCreateKind, CastKind, Expr, ExprKind,
    MagicConstKind, MatchExpr, StringPart, UnaryPrefixOp, visitor::walk_expr,
};

use super::Lowering;
use crate::php::{Builtin, Key, Keyword, Kind, Name, Operator, Origin, Role, tree::NO_DATA};

/// The arguments of a call; none for the `(...)` that makes a closure of it.
type Arguments<'a, 'arena, 'src> = Option<&'a [Arg<'arena, 'src>]>;

impl Lowering<'_> {
    /// Adds exactly one node, so that children can be told apart by position.
    pub(super) fn expression(&mut self, expression: &Expr<'_, '_>) {
        let span = expression.span;
        let kind = match &expression.kind {
            ExprKind::Parenthesized(inner) | ExprKind::ErrorSuppress(inner) => return self.expression(inner),
            ExprKind::Null => return self.leaf(Kind::Null, span),
            ExprKind::Bool(value) => return self.leaf(if *value { Kind::True } else { Kind::False }, span),
            ExprKind::Int(_) => return self.leaf(Kind::Int, span),
            ExprKind::Float(_) => return self.leaf(Kind::Float, span),
            ExprKind::String(value) => return self.string(value.as_bytes(), span),
            ExprKind::Nowdoc { value, .. } => return self.string(value.as_bytes(), span),
            ExprKind::Variable(name) => return self.variable(name, span),
            ExprKind::Name(_) | ExprKind::Identifier(_) => {
                let name = self.scope.constant(self.code(span));
                let (key, data) = (name.key, self.add_name(name));
                self.push(Kind::Constant, self.span(span), key, data);
                return;
            }
            ExprKind::Array(items) => {
                self.node(Kind::Array, span, |this| this.items(items));
                return;
            }
            ExprKind::Assign(assignment) => return self.assignment(assignment, span),
            ExprKind::Binary(binary) if binary.op == BinaryOp::Instanceof => return self.instanceof(binary, span),
            ExprKind::FunctionCall(call) => return self.function_call(call.name, Some(&call.args), span),
            ExprKind::MethodCall(call) | ExprKind::NullsafeMethodCall(call) => {
                return self.member(Kind::MethodCall, call.object, call.method, Some(&call.args), span);
            }
            ExprKind::StaticMethodCall(call) => {
                return self.member(Kind::StaticCall, call.class, call.method, Some(&call.args), span);
            }
            ExprKind::StaticMethodCallDynamic(call) => {
                return self.member(Kind::StaticCall, call.class, call.method, Some(&call.args), span);
            }
            ExprKind::PropertyAccess(access) | ExprKind::NullsafePropertyAccess(access) => {
                return self.member(Kind::Property, access.object, access.property, Some(&[]), span);
            }
            ExprKind::StaticPropertyAccess(access) => {
                return self.member(Kind::StaticProperty, access.class, access.member, Some(&[]), span);
            }
            ExprKind::ClassConstAccess(access) => {
                return self.member(Kind::ClassConstant, access.class, access.member, Some(&[]), span);
            }
            ExprKind::CallableCreate(callable) => {
                return match callable.kind {
                    CallableCreateKind::Function(name) => self.function_call(name, None, span),
                    CallableCreateKind::StaticMethod { class, method } => {
                        self.member(Kind::StaticCall, class, method, None, span);
                    }
                    CallableCreateKind::Method { object, method }
                    | CallableCreateKind::NullsafeMethod { object, method } => {
                        self.member(Kind::MethodCall, object, method, None, span);
                    }
                    _ => self.leaf(Kind::Other, span),
                };
            }
            ExprKind::New(new) => {
                self.named_node(Kind::New, span, const { Key::of("__construct") }, NO_DATA, |this| {
                    this.class_or_expression(new.class);
                    this.arguments(&new.args);
                });
                return;
            }
            ExprKind::AnonymousClass(class) => return self.class_declaration(class, span),
            ExprKind::Match(choice) => return self.match_expression(choice, span),
            ExprKind::Closure(closure) => return self.closure(closure, span),
            ExprKind::ArrowFunction(function) => return self.arrow_function(function, span),
            ExprKind::InterpolatedString(parts) | ExprKind::Heredoc { parts, .. } => {
                if let [StringPart::Literal(text)] = &parts[..] {
                    return self.string(text.as_bytes(), span);
                }
                self.note_dollar_braces(parts);
                Kind::Interpolation
            }
            ExprKind::Binary(binary) => Kind::Binary(binary_operator(binary.op)),
            ExprKind::NullCoalesce(_) => Kind::Binary(Operator::Coalesce),
            ExprKind::UnaryPrefix(unary) if unary.op == UnaryPrefixOp::BooleanNot => Kind::Not,
            ExprKind::UnaryPrefix(unary) if unary.op == UnaryPrefixOp::Negate => Kind::Negate,
            ExprKind::Cast(cast, _) => {
                self.note_cast_spelling(span);
                Kind::Cast(cast_type(*cast))
            }
            ExprKind::ShellExec(_) => {
                self.oddity("backtick-operator", span);
                Kind::Other
            }
            ExprKind::ArrayAccess(_) => Kind::Index,
            ExprKind::Ternary(_) => Kind::Ternary,
            ExprKind::Isset(_) | ExprKind::Empty(_) => Kind::Isset,
            ExprKind::Clone(_) => Kind::Clone,
            ExprKind::Include(..) => Kind::Include,
            ExprKind::Throw(_) | ExprKind::Exit(_) => Kind::Throw,
            ExprKind::Print(_) => Kind::Echo,
            _ => Kind::Other,
        };
        let keyword = match expression.kind {
            ExprKind::Exit(_) => Keyword::Exit as u32,
            ExprKind::Yield(_) => Keyword::Yield as u32,
            ExprKind::Binary(ref binary) if binary.op == BinaryOp::Spaceship => Keyword::Spaceship as u32,
            ExprKind::MagicConst(MagicConstKind::Dir) => Keyword::Folder as u32,
            ExprKind::MagicConst(MagicConstKind::File) => Keyword::File as u32,
            _ => NO_DATA,
        };
        self.named_node(kind, span, Key::NONE, keyword, |this| _ = walk_expr(this, expression));
    }

    fn match_expression(&mut self, choice: &MatchExpr<'_, '_>, span: php_ast::Span) {
        self.named_node(Kind::Other, span, Key::NONE, Keyword::Match as u32, |this| {
            this.expression(choice.subject);
            for arm in choice.arms.iter() {
                let conditions = arm.conditions.as_deref().unwrap_or_default();
                conditions.iter().for_each(|condition| this.expression(condition));
                let start = conditions.last().map_or(arm.span.start, |last| last.span.end);
                let result = php_ast::Span::new(start, arm.body.span.end);
                this.named_node(Kind::Other, result, Key::NONE, Keyword::Arrow as u32, |this| {
                    this.expression(&arm.body)
                });
            }
        });
    }

    pub(super) fn arguments(&mut self, arguments: &[Arg<'_, '_>]) {
        for argument in arguments {
            let value = |this: &mut Self| argument.value().iter().for_each(|value| this.expression(value));
            if let Some(name) = &argument.name {
                self.named_node(Kind::NamedArgument, argument.span, Key::exact(self.code(name.span())), NO_DATA, value);
            } else if argument.is_spread() || argument.is_placeholder() {
                self.node(Kind::Spread, argument.span, value);
            } else {
                value(self);
            }
        }
    }

    fn call_arguments(&mut self, arguments: Arguments, span: php_ast::Span) {
        match arguments {
            Some(arguments) => self.arguments(arguments),
            None => self.leaf(Kind::Spread, php_ast::Span::new(span.end, span.end)),
        }
    }

    fn string(&mut self, value: &[u8], span: php_ast::Span) {
        let mut data = NO_DATA;
        if value.len() + 2 != span.len() as usize {
            data = self.body.strings.len() as u32;
            self.body.strings.push(String::from_utf8_lossy(value).into());
        }
        self.push(Kind::String, self.span(span), Key::NONE, data);
    }

    fn variable(&mut self, name: &str, span: php_ast::Span) {
        if name == "this" {
            return self.leaf(Kind::This, span);
        }
        let key = Key::exact(name);
        self.push(Kind::Variable, self.span(span), key, self.variables.latest(key));
    }

    fn items(&mut self, items: &[ArrayElement<'_, '_>]) {
        for item in items {
            let value = |this: &mut Self| this.expression(item.value());
            match &item.key {
                Some(key) => {
                    self.node(Kind::Pair, item.span, |this| {
                        this.expression(key);
                        value(this);
                    });
                }
                None if item.is_spread() => _ = self.node(Kind::Spread, item.span, value),
                None => value(self),
            }
        }
    }

    fn assignment(&mut self, assignment: &AssignExpr<'_, '_>, span: php_ast::Span) {
        let operator = match assignment.op {
            AssignOp::Assign => None,
            AssignOp::Plus => Some(Operator::Add),
            AssignOp::Minus => Some(Operator::Subtract),
            AssignOp::Mul | AssignOp::Pow => Some(Operator::Multiply),
            AssignOp::Div => Some(Operator::Divide),
            AssignOp::Mod => Some(Operator::Modulo),
            AssignOp::Concat => Some(Operator::Concat),
            AssignOp::Coalesce => Some(Operator::Coalesce),
            _ => Some(Operator::Bitwise),
        };
        let id = self.next_id();
        self.node(Kind::Assign(operator), span, |this| {
            this.expression(assignment.target);
            let value = if operator.is_none() { this.next_id() } else { id };
            this.expression(assignment.value);
            this.define_target(assignment.target, Origin::Value(value));
        });
    }

    fn instanceof(&mut self, test: &BinaryExpr<'_, '_>, span: php_ast::Span) {
        let id = self.node(Kind::Instanceof, span, |this| {
            this.expression(test.left);
            this.class_or_expression(test.right);
        });
        self.narrow(id);
    }

    fn class_or_expression(&mut self, class: &Expr<'_, '_>) {
        match class.kind {
            ExprKind::Name(_) | ExprKind::Identifier(_) => _ = self.class_reference(class.span, Role::Expression),
            _ => self.expression(class),
        }
    }

    fn function_call(&mut self, callee: &Expr<'_, '_>, arguments: Arguments, span: php_ast::Span) {
        if !matches!(callee.kind, ExprKind::Name(_) | ExprKind::Identifier(_)) {
            self.node(Kind::Other, span, |this| {
                this.expression(callee);
                this.call_arguments(arguments, span);
            });
            return;
        }
        let written = self.code(callee.span);
        let spelling = Key::of(written);
        let data = self.scope.resolved_functions.get(&spelling).copied().unwrap_or_else(|| {
            let (name, tries_namespace) = self.scope.function(written);
            let data = self.add_name(name);
            if tries_namespace {
                // Only its key is ever needed; the empty text marks it as belonging to the name before.
                self.add_name(Name { key: Key::of(&self.scope.qualify(written)), text: "".into() });
            }
            self.scope.resolved_functions.insert(spelling, data);
            data
        });
        let key = self.file.names[data as usize].key;
        self.named_node(Kind::FunctionCall, span, key, data, |this| this.call_arguments(arguments, span));
    }

    fn member(
        &mut self,
        kind: Kind,
        owner: &Expr<'_, '_>,
        name: &Expr<'_, '_>,
        arguments: Arguments,
        span: php_ast::Span,
    ) {
        let key = match (&name.kind, kind) {
            (ExprKind::Identifier(name), Kind::MethodCall | Kind::StaticCall) => Key::of(name),
            (ExprKind::Identifier(name), Kind::ClassConstant) if name.eq_ignore_ascii_case("class") => Key::of(name),
            (ExprKind::Identifier(name), _) | (ExprKind::Variable(name), Kind::StaticProperty) => Key::exact(name),
            _ => Key::NONE,
        };
        let is_on_object = matches!(kind, Kind::MethodCall | Kind::Property);
        let walk_owner = if is_on_object { Self::expression } else { Self::class_or_expression };
        if key == Key::NONE {
            let keyword = if kind == Kind::MethodCall { Keyword::DynamicCall as u32 } else { NO_DATA };
            self.named_node(Kind::Other, span, Key::NONE, keyword, |this| {
                walk_owner(this, owner);
                this.expression(name);
                this.call_arguments(arguments, span);
            });
        } else {
            self.named_node(kind, span, key, self.span(name.span).start, |this| {
                walk_owner(this, owner);
                this.call_arguments(arguments, span);
            });
        }
    }

    fn note_dollar_braces(&mut self, parts: &[StringPart<'_, '_>]) {
        for part in parts {
            let StringPart::Expr(inner) = part else { continue };
            let before = self.code(php_ast::Span::new(inner.span.start.saturating_sub(3), inner.span.start));
            if (before.ends_with("${") && !before.starts_with('\\')) || self.code(inner.span).starts_with("${") {
                self.oddity("dollar-brace-interpolation", inner.span);
            }
        }
    }

    fn note_cast_spelling(&mut self, span: php_ast::Span) {
        let word = self.code(span).split(')').next().unwrap_or_default().trim_matches(['(', ' ', '\t']);
        if ["boolean", "integer", "double", "binary"].iter().any(|name| word.eq_ignore_ascii_case(name)) {
            self.oddity("non-canonical-cast", span);
        }
    }
}

fn binary_operator(operator: BinaryOp) -> Operator {
    match operator {
        BinaryOp::Add => Operator::Add,
        BinaryOp::Sub => Operator::Subtract,
        BinaryOp::Mul | BinaryOp::Pow => Operator::Multiply,
        BinaryOp::Div => Operator::Divide,
        BinaryOp::Mod => Operator::Modulo,
        BinaryOp::Concat => Operator::Concat,
        BinaryOp::Equal => Operator::Equal,
        BinaryOp::NotEqual => Operator::NotEqual,
        BinaryOp::Identical => Operator::Identical,
        BinaryOp::NotIdentical => Operator::NotIdentical,
        BinaryOp::Less => Operator::Less,
        BinaryOp::LessOrEqual => Operator::LessOrEqual,
        BinaryOp::Greater => Operator::Greater,
        BinaryOp::GreaterOrEqual => Operator::GreaterOrEqual,
        BinaryOp::BooleanAnd | BinaryOp::LogicalAnd => Operator::And,
        BinaryOp::BooleanOr | BinaryOp::LogicalOr => Operator::Or,
        BinaryOp::BitwiseAnd | BinaryOp::BitwiseOr | BinaryOp::BitwiseXor => Operator::Bitwise,
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight => Operator::Bitwise,
        _ => Operator::Other,
    }
}

fn cast_type(cast: CastKind) -> Builtin {
    match cast {
        CastKind::Int => Builtin::INT,
        CastKind::Float => Builtin::FLOAT,
        CastKind::String => Builtin::STRING,
        CastKind::Bool => Builtin::BOOL,
        CastKind::Array => Builtin::ARRAY,
        CastKind::Object => Builtin::OBJECT,
        _ => Builtin::NULL,
    }
}
