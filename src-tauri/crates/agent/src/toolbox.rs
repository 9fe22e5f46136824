//! Which tools a turn has, and which of them the model is told of.

use std::sync::Arc;

use belay_base::{Error, Result};
use belay_llm::{Block, Reply, ToolSpec};
use belay_tools::{Registry, Tool};

use crate::chat_tools::{LOAD_TOOLS, LoadTools, Loaded};
use crate::context::text_tokens;
use crate::log::{Entry, RepairedArguments};
use crate::policy::names;
use crate::prompt::Variant;
use crate::turn::Turn;

/// With more outside tools than this, or schemas above a tenth of the window, the model loads those it needs.
const MAX_TOLD: usize = 30;

pub(crate) struct Toolbox {
    /// All that answer a call.
    pub all: Arc<Registry>,
    own: Arc<Registry>,
    loaded: Loaded,
    /// What `all` was made from: the offered tools, the excluded names, and what was loaded then.
    made_from: Option<Makings>,
}

type Makings = (Vec<Arc<dyn Tool>>, Vec<String>, Vec<String>);

impl Toolbox {
    /// `told` is the chat's last tool list, which holds what the model has loaded.
    pub fn new(own: Registry, told: &[ToolSpec]) -> Self {
        let loaded = told.iter().skip_while(|spec| spec.name != LOAD_TOOLS).skip(1).map(|spec| spec.name.clone());
        let own = Arc::new(own);
        Self { all: own.clone(), own, loaded: Arc::new(loaded.collect::<Vec<_>>().into()), made_from: None }
    }

    pub fn specs(&self, variant: Variant, window: u64) -> Vec<ToolSpec> {
        let is_outside = |spec: &ToolSpec| self.all.get(&spec.name).is_ok_and(|tool| tool.is_outside());
        let (outside, mut own): (Vec<_>, Vec<_>) = self.all.specs().into_iter().partition(is_outside);
        let loader = own.pop_if(|spec| spec.name == LOAD_TOOLS);
        let mut told = variant.tools(own, window);
        if outside.len() <= MAX_TOLD && text_tokens(&serde_json::json!(outside).to_string()) <= window / 10 {
            told.extend(outside);
        } else {
            let loaded = self.loaded.lock();
            let loaded = loaded.iter().filter_map(|name| outside.iter().find(|spec| spec.name == *name));
            told.extend(loader.into_iter().chain(loaded.cloned()));
        }
        told
    }

    /// Gives each call its tool's own name, and works out the arguments of those that need repair.
    pub fn understand(&self, reply: &mut Reply) -> RepairedArguments {
        let mut repaired = RepairedArguments::new();
        for block in &mut reply.blocks {
            let Block::Call(call) = block else { continue };
            if let Some(name) = self.all.meant(&call.name) {
                call.name = name.into();
            }
            repaired.extend(self.all.repaired(call).map(|arguments| (call.id.clone(), arguments)));
        }
        repaired
    }

    /// None if nothing has changed, and else a notice for each tool whose name is taken.
    fn restock(&mut self, offered: Vec<Arc<dyn Tool>>, excluded: Vec<String>) -> Option<Vec<String>> {
        let loaded = self.loaded.lock().clone();
        if let Some((tools, was_excluded, was_loaded)) = &self.made_from
            && (tools.len(), was_excluded, was_loaded) == (offered.len(), &excluded, &loaded)
            && tools.iter().zip(&offered).all(|(old, new)| Arc::ptr_eq(old, new))
        {
            return None;
        }
        let mut all = self.own.with(offered.clone());
        let (mut seen, mut notices) = (std::collections::HashSet::from([LOAD_TOOLS.to_owned()]), Vec::new());
        all.retain(|name| {
            let is_new = seen.insert(name.into());
            notices.extend(
                (!is_new).then(|| format!("There is a tool `{name}` already, so a second one is left out. Rename it.")),
            );
            is_new && !excluded.iter().any(|pattern| names(pattern, name))
        });
        let outside = all.names().into_iter().filter(|name| all.get(name).is_ok_and(|tool| tool.is_outside()));
        let loader = LoadTools { names: outside.map(Into::into).collect(), loaded: self.loaded.clone() };
        self.all = Arc::new(if loader.names.is_empty() { all } else { all.with(vec![Arc::new(loader)]) });
        self.made_from = Some((offered, excluded, loaded));
        Some(notices)
    }
}

impl Turn {
    /// Asks the configured sources for their tools. True if the tool list may have changed.
    pub(crate) async fn gather_tools(&mut self) -> Result<bool> {
        let site = self.errand.site.clone();
        let extensions = site.extensions.read().clone();
        let mut offer =
            self.errand.cancel.run_until_cancelled(extensions.offer()).await.ok_or_else(Error::cancelled)?;

        let restocked = self.calls.tools.restock(offer.tools, extensions.excluded.clone());
        let has_changed = restocked.is_some();
        if let Some(clashes) = restocked {
            offer
                .notices
                .extend(clashes.into_iter().chain(extensions.hooks.idle_matchers(&self.calls.tools.all.names())));
        }
        offer.notices.retain(|text| !self.is_sub_task() && site.is_first_time(&self.errand.chat_id, text));
        offer.notices.into_iter().try_for_each(|text| self.log.append(Entry::Notice { text }))?;
        Ok(has_changed)
    }
}
