//! A JSON or YAML document that is only read. A `Value` takes several times the memory, mostly for its maps.

use std::{fmt, ops::Index};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};
use serde_json::{Number, Value};
use smol_str::SmolStr;

#[derive(Default)]
pub enum Node {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    Text(SmolStr),
    List(Box<[Node]>),
    Map(Box<Fields>),
}

/// In the document's order.
pub struct Fields {
    fields: Box<[(SmolStr, Node)]>,
    /// The positions, sorted by name. Empty for a map that is short enough to be searched.
    by_name: Box<[u32]>,
}

const SHORT: usize = 32;

impl Node {
    /// Of a repeated name, the last counts.
    pub fn get(&self, name: &str) -> Option<&Self> {
        let Self::Map(map) = self else { return None };
        let field = |position: &u32| &map.fields[*position as usize];
        let found = if map.by_name.is_empty() {
            map.fields.iter().rfind(|(key, _)| key == name)
        } else {
            let end = map.by_name.partition_point(|position| field(position).0.as_str() <= name);
            map.by_name[..end].last().map(field).filter(|(key, _)| key == name)
        };
        found.map(|(_, value)| value)
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(*value) } else { None }
    }

    pub fn is_true(&self) -> bool {
        self.as_bool() == Some(true)
    }

    /// Nothing for what is not a list.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// Nothing for what is not a map.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &Self)> {
        let fields = if let Self::Map(map) = self { &map.fields[..] } else { &[] };
        fields.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// What a JSON pointer leads to.
    pub fn pointer(&self, pointer: &str) -> Option<&Self> {
        let mut steps = pointer.split('/');
        steps.next().filter(|start| start.is_empty())?;
        steps.try_fold(self, |node, step| {
            node.get(&step.replace("~1", "/").replace("~0", "~"))
                .or_else(|| node.items().get(step.parse::<usize>().ok()?))
        })
    }

    pub fn to_value(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Bool(value) => (*value).into(),
            Self::Number(number) => number.clone().into(),
            Self::Text(text) => text.as_str().into(),
            Self::List(items) => items.iter().map(Self::to_value).collect(),
            Self::Map(_) => self.fields().map(|(name, value)| (name, value.to_value())).collect(),
        }
    }
}

impl Index<&str> for Node {
    type Output = Self;

    fn index(&self, name: &str) -> &Self {
        static NULL: Node = Node::Null;
        self.get(name).unwrap_or(&NULL)
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        Ok(Node::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        Ok(Node::Number(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        Ok(Node::Number(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        Ok(Number::from_f64(value).map_or(Node::Null, Node::Number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<Vec<_>, _>>().map(exact).map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut fields: Vec<(SmolStr, Node)> = Vec::new();
        while let Some((name, value)) = map.next_entry::<String, Node>()? {
            fields.push((name.into(), value));
        }
        let mut by_name: Box<[u32]> = (0..fields.len() as u32).take_while(|_| fields.len() > SHORT).collect();
        by_name.sort_by_key(|position| &fields[*position as usize].0);
        Ok(Node::Map(Box::new(Fields { fields: exact(fields), by_name })))
    }
}

/// Shrinking a small block in place would leave it as large as it was.
fn exact<T>(mut items: Vec<T>) -> Box<[T]> {
    if items.len() > SHORT {
        return items.into_boxed_slice();
    }
    let mut tight = Vec::with_capacity(items.len());
    tight.append(&mut items);
    tight.into_boxed_slice()
}
