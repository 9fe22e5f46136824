//! Changes to single values in a tree of JSON with comments.

use jsonc_parser::cst::{CstInputValue, CstNode, CstObject};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The file's tree, open for changes. A path is the keys from the root to a value.
pub(crate) struct Edit(pub(super) CstObject);

impl Edit {
    /// Null removes the key. An object is merged key by key, so the comments inside it stay.
    pub fn set(&self, path: &[&str], value: impl Serialize) {
        let Some((key, parents)) = path.split_last() else { return };
        let value = serde_json::to_value(value).unwrap_or_default();
        if !value.is_null() || self.existing(parents).is_some() {
            set(&self.object(parents), key, &value);
        }
    }

    /// Writes only what differs between `old` and `new`, so that keys which were edited by hand meanwhile stay.
    pub fn change(&self, path: &[&str], old: &Value, new: &Value) {
        let empty = serde_json::Map::new();
        let fields = |value: &'_ Value| value.as_object().or(value.is_null().then_some(&empty)).cloned();
        match (fields(old), fields(new)) {
            _ if old == new => {}
            (Some(was), Some(is)) if self.existing(path).is_some() && !is.values().any(Value::is_null) => {
                for key in was.keys().chain(is.keys()) {
                    self.change(&[path, &[key.as_str()]].concat(), &old[key], &new[key]);
                }
            }
            _ => self.set(path, new),
        }
    }

    /// Adds `item` to a list, unless it is there.
    pub fn add(&self, path: &[&str], item: impl Serialize) {
        let (Some((key, parents)), Ok(item)) = (path.split_last(), serde_json::to_value(item)) else { return };
        let list = self.object(parents).array_value_or_set(key);
        if !list.elements().iter().any(|element| element.to_serde_value().as_ref() == Some(&item)) {
            list.append(input(&item));
        }
    }

    pub fn remove_where<T: DeserializeOwned>(&self, path: &[&str], unwanted: impl Fn(T) -> bool) {
        self.elements_where(path, unwanted).into_iter().for_each(CstNode::remove);
    }

    /// Sets one key in some of a list's objects.
    pub fn set_where<T: DeserializeOwned>(
        &self,
        path: &[&str],
        wanted: impl Fn(T) -> bool,
        key: &str,
        value: impl Serialize,
    ) {
        let value = serde_json::to_value(value).unwrap_or_default();
        self.elements_where(path, wanted)
            .iter()
            .filter_map(CstNode::as_object)
            .for_each(|object| set(&object, key, &value));
    }

    fn elements_where<T: DeserializeOwned>(&self, path: &[&str], wanted: impl Fn(T) -> bool) -> Vec<CstNode> {
        let list = path.split_last().and_then(|(key, parents)| self.existing(parents)?.array_value(key));
        let mut elements = list.map(|list| list.elements()).unwrap_or_default();
        elements.retain(|element| {
            element.to_serde_value().and_then(|value| serde_json::from_value(value).ok()).is_some_and(&wanted)
        });
        elements
    }

    /// Moves the object at `from` into the one at `to`. Lists are joined, and other values at `to` stay.
    pub fn merge_into(&self, from: &[&str], to: &[&str]) {
        let Some((key, parents)) = from.split_last() else { return };
        let Some(property) = self.existing(parents).and_then(|parent| parent.get(key)) else { return };
        self.merge(to, &property.to_serde_value().unwrap_or_default());
        property.remove();
    }

    fn merge(&self, path: &[&str], value: &Value) {
        match (value, path.split_last()) {
            (Value::Object(fields), _) => {
                fields.iter().for_each(|(key, field)| self.merge(&[path, &[key.as_str()]].concat(), field));
            }
            (Value::Array(items), _) => items.iter().for_each(|item| self.add(path, item)),
            (_, Some((key, parents))) if self.object(parents).get(key).is_none() => self.set(path, value),
            _ => {}
        }
    }

    fn existing(&self, path: &[&str]) -> Option<CstObject> {
        path.iter().try_fold(self.0.clone(), |object, key| object.object_value(key))
    }

    fn object(&self, path: &[&str]) -> CstObject {
        path.iter().fold(self.0.clone(), |object, key| object.object_value_or_set(key))
    }
}

fn set(object: &CstObject, key: &str, value: &Value) {
    match (object.get(key), object.object_value(key), value) {
        (None, _, Value::Null) => {}
        (None, ..) => drop(object.append(key, input(value))),
        (Some(property), _, Value::Null) => property.remove(),
        (Some(property), ..) if property.to_serde_value().as_ref() == Some(value) => {}
        // Inside `extraBody` a null is a value, so an object that holds one is written whole.
        (_, Some(old), Value::Object(new)) if !new.values().any(Value::is_null) => {
            let gone = |name: String| !new.contains_key(&name);
            old.properties()
                .into_iter()
                .filter(|old| old.decoded_name().is_some_and(gone))
                .for_each(|old| old.remove());
            new.iter().for_each(|(key, value)| set(&old, key, value));
        }
        (Some(property), ..) => property.set_value(input(value)),
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
