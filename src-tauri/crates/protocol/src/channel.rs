use std::marker::PhantomData;

use serde::Deserialize;
use ts_rs::{Config, TS, TypeVisitor};

/// Names a callback of the page's, which takes messages of type `T`.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Channel<T> {
    pub id: String,
    #[serde(skip)]
    messages: PhantomData<fn(T)>,
}

impl<T: TS + 'static> TS for Channel<T> {
    type WithoutGenerics = Self;
    type OptionInnerType = Self;

    fn name(config: &Config) -> String {
        format!("(message: {}) => void", T::name(config))
    }

    fn inline(config: &Config) -> String {
        Self::name(config)
    }

    fn visit_generics(visitor: &mut impl TypeVisitor) {
        visitor.visit::<T>();
    }
}
