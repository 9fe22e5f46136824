//! What the user's configuration adds to a workspace.

use std::sync::Arc;

use belay_tools::{Offer, ToolSource};
use futures_util::future::join_all;

#[derive(Default)]
pub struct Extensions {
    pub sources: Vec<Arc<dyn ToolSource>>,
}

impl Extensions {
    pub(crate) async fn offer(&self) -> Offer {
        let mut all = Offer::default();
        for offer in join_all(self.sources.iter().map(|source| source.offer())).await {
            all.tools.extend(offer.tools);
            all.notices.extend(offer.notices);
        }
        all
    }

    pub(crate) async fn shut_down(&self) {
        join_all(self.sources.iter().map(|source| source.shut_down())).await;
    }
}
