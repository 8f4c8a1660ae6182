use std::sync::OnceLock;

use php_ast::StmtKind;
use php_lexer::{Lexer, TokenKind};
use php_rs_parser::{
    ArenaParseResult, ParseOptions, PhpVersion, bumpalo::Bump, diagnostics::ParseError, parse_arena_with,
};

use super::{
    Directive, Oddity, PhpFile, Problem, Span, blade, file::Body, literals::Literals, lower::Lowering, markup,
    template, tree::RawNode,
};

/// The stack that parsing takes for each byte of the most deeply nested file.
pub const STACK_PER_BYTE: usize = 128;
/// Enough for any file of 2 MiB.
pub const PARSER_STACK_SIZE: usize = STACK_PER_BYTE * (2 << 20);

/// What one unusual file took is not held on to for the life of a server.
const MAX_KEPT_BYTES: usize = 32 << 20;

const ONLY_PHP_7: &str = "only-php-7";

/// Parses one file after another, reusing its memory.
#[derive(Default)]
pub struct Parser {
    arena: Bump,
    nodes: Vec<RawNode>,
}

impl Parser {
    /// Never fails: what cannot be read is left out and named in [`PhpFile::problem`].
    pub fn parse(&mut self, path: String, bytes: Vec<u8>) -> PhpFile {
        let mut invalid_bytes = Vec::new();
        // On translations this check is many times quicker than the standard library's, copy included.
        let source = encoding_rs::UTF_8.decode_without_bom_handling_and_without_replacement(&bytes).map(String::from);
        let source = source.unwrap_or_else(|| one_byte_for_each_invalid(&bytes, &mut invalid_bytes));
        drop(bytes);
        let is_plain_php = !path.ends_with(".blade.php") && !markup::is_script(&path);
        match is_plain_php.then(|| Literals::of(&source)).flatten() {
            Some(Literals { comments: inert, strict_types }) => {
                PhpFile { path, source, invalid_bytes, inert, strict_types, is_data: true, ..PhpFile::default() }
            }
            None => self.parse_whole(path, source, invalid_bytes),
        }
    }

    pub(super) fn body_of(&mut self, source: &str) -> Body {
        self.lower(source, None, Vec::new()).body.into_inner().unwrap_or_default()
    }

    pub(super) fn parse_whole(&mut self, path: String, source: String, invalid_bytes: Vec<(u32, u8)>) -> PhpFile {
        self.arena.reset();
        let mut file = if path.ends_with(".blade.php") {
            let arena = &self.arena;
            let mut is_php =
                |arguments: &str| is_whole(&parse_as(arena, &format!("<?php f({arguments}\n);"), PhpVersion::Php86));
            let template = blade::extract(&source, &mut is_php);
            let mut file = self.lower(&source, Some(&template.php), template.directives);
            file.inert.extend(template.inert);
            let message = || "too many directives are not closed".to_owned();
            file.problem =
                template.given_up_at.map(|offset| Problem::Syntax { message: message(), offset }).or(file.problem);
            file
        } else if markup::is_script(&path) {
            let blank = self.lower(&source, Some(template::PREFIX), Vec::new());
            PhpFile { script_comments: Some(OnceLock::new()), ..blank }
        } else {
            self.lower(&source, None, Vec::new())
        };
        file.inert.sort_unstable();
        file.inert.dedup();
        if self.arena.allocated_bytes() > MAX_KEPT_BYTES {
            *self = Self::default();
        }
        PhpFile { path, source, invalid_bytes, ..file }
    }

    fn lower(&mut self, source: &str, rewritten: Option<&str>, directives: Vec<Directive>) -> PhpFile {
        let code = rewritten.unwrap_or(source);
        let newest = parse_as(&self.arena, code, PhpVersion::Php85);
        if rewritten.is_none() && has_short_tag(&newest) {
            drop(newest);
            return self.lower(source, Some(&template::with_short_tags(source)), directives);
        }
        let is_too_deep = newest.errors.iter().any(|error| matches!(error, ParseError::NestingTooDeep { .. }));
        let older = (!is_whole(&newest) && !is_too_deep && !has_long_chains(code))
            .then(|| parse_as(&self.arena, code, PhpVersion::Php74))
            .filter(is_whole);
        let parsed = older.as_ref().unwrap_or(&newest);

        let shift = if rewritten.is_some() { template::PREFIX.len() as u32 } else { 0 };
        let mut lowering = Lowering::new(code, shift, source.len() as u32, &mut self.nodes);
        lowering.blade_directives(source, &directives);
        let oddities = newest.errors.iter().filter_map(|error| {
            let name = match error {
                // What the parser makes of broken code is only its guess.
                ParseError::Forbidden { rule, .. } if is_whole(parsed) => rule.as_str(),
                _ if older.is_some() => ONLY_PHP_7,
                _ => return None,
            };
            Some(Oddity { name, span: lowering.span(error.span()) })
        });
        let mut oddities: Vec<Oddity> = oddities.collect();
        // One construct that no longer parses sets off further errors in its line.
        let is_one_line = |a: Span, b: Span| {
            source.get(a.start as usize..b.start as usize).is_some_and(|between| !between.contains('\n'))
        };
        oddities.dedup_by(|later, first| later.name == ONLY_PHP_7 && is_one_line(first.span, later.span));
        let problem = parsed.errors.iter().find(|error| error.leaves_ast_incomplete()).map(|error| match error {
            ParseError::NestingTooDeep { .. } => Problem::TooDeep,
            _ => Problem::Syntax { message: describe(error), offset: lowering.span(error.span()).start },
        });

        let incomplete = parsed.errors.iter().filter(|error| error.leaves_ast_incomplete());
        let mut syntax_errors: Vec<u32> = incomplete.map(|error| lowering.span(error.span()).start).collect();
        syntax_errors.sort_unstable();
        let comments: Vec<Span> = parsed.comments.iter().map(|comment| lowering.span(comment.span)).collect();
        let mut file = lowering.run(&parsed.program);
        file.oddities.extend(oddities);
        file.inert.extend(comments);
        file.directives = directives;
        file.syntax_errors = syntax_errors;
        file.problem = file.problem.or(problem);
        file
    }
}

fn parse_as<'arena, 'src>(arena: &'arena Bump, code: &'src str, version: PhpVersion) -> ArenaParseResult<'arena, 'src> {
    parse_arena_with(arena, code, &ParseOptions::default().version(version).source_map(false))
}

fn is_whole(parsed: &ArenaParseResult<'_, '_>) -> bool {
    !parsed.errors.iter().any(ParseError::leaves_ast_incomplete)
}

/// Read as PHP 7, a chain of operators is walked again at each of its links.
fn has_long_chains(code: &str) -> bool {
    use TokenKind::*;
    const MAX_STEPS: usize = 2_000_000;
    // The links so far of the chain in each pair of brackets that is open.
    let (mut lexer, mut outer, mut links, mut steps) = (Lexer::new(code), Vec::new(), 0, 0);
    while steps < MAX_STEPS {
        match lexer.next_token().kind {
            Eof => return false,
            Semicolon | Comma | CloseTag => links = 0,
            LeftParen | LeftBracket | LeftBrace => outer.push(std::mem::take(&mut links)),
            RightParen | RightBracket | RightBrace => links = outer.pop().unwrap_or_default(),
            Dot | Plus | Minus | Star | Slash | Percent | Ampersand | Pipe | Caret | ShiftLeft | ShiftRight
            | AmpersandAmpersand | PipePipe | And | Or | Xor => {
                links += 1;
                steps += links;
            }
            _ => {}
        }
    }
    true
}

/// Leaves out the token that was found, which could be a string with a secret in it.
fn describe(error: &ParseError) -> String {
    match error {
        ParseError::Expected { expected, .. } => format!("expected {expected}"),
        _ => error.to_string(),
    }
}

fn has_short_tag(parsed: &ArenaParseResult<'_, '_>) -> bool {
    parsed.program.stmts.iter().any(|statement| match statement.kind {
        StmtKind::InlineHtml(html) => {
            html.split("<?").skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_whitespace() || c == '$'))
        }
        _ => false,
    })
}

fn one_byte_for_each_invalid(bytes: &[u8], invalid: &mut Vec<(u32, u8)>) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        invalid.extend((text.len() as u32..).zip(chunk.invalid().iter().copied()));
        text.extend(chunk.invalid().iter().map(|_| '_'));
    }
    text
}
