//! JSON values that authors may write in a short form.

use std::{fmt, marker::PhantomData, ops::Deref};

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, IntoDeserializer, MapAccess, SeqAccess, Visitor, value},
};
use thin_vec::{ThinVec, thin_vec};

/// A list, whose brackets may be left out around a single item.
///
/// It takes one word, since a pattern has some sixty lists of which nearly all are empty.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct List<T>(pub ThinVec<T>);

impl<T> FromIterator<T> for List<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect())
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(ThinVec::new())
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ListVisitor<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for ListVisitor<T> {
            type Value = ThinVec<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("one item or a list of them")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<ThinVec<T>, E> {
                Ok(thin_vec![T::deserialize(text.into_deserializer())?])
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<ThinVec<T>, A::Error> {
                Ok(thin_vec![T::deserialize(value::MapAccessDeserializer::new(map))?])
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<ThinVec<T>, A::Error> {
                ThinVec::deserialize(value::SeqAccessDeserializer::new(items))
            }
        }

        deserializer.deserialize_any(ListVisitor(PhantomData)).map(Self)
    }
}
