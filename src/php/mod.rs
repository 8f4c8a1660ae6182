//! PHP and Blade source, turned into owned facts. No other module sees the parser.

mod blade;
mod declarations;
mod docblock;
mod facts;
mod file;
mod key;
mod literals;
mod lookups;
mod lower;
mod markup;
mod name;
mod parse;
mod template;
mod tree;
mod types;

pub use declarations::{Class, ClassKind, Flags, Member, MemberKind, Param, TraitRule};
pub use facts::DocTag;
pub use file::{Directive, Oddity, Origin, PhpFile, Position, Problem};
pub use key::Key;
pub use markup::{Attribute, Markup, Piece, Reference, Tag, is_script};
pub use name::{KeyMap, KeySet, Name};
pub use parse::{PARSER_STACK_SIZE, Parser, STACK_PER_BYTE};
pub use tree::{Argument, Keyword, Kind, Node, NodeId, Operator, Role, Span};
pub use types::{Builtin, ClassType, Type};
