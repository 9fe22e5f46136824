//! Which tools a turn has, and which of them the model is told of.

mod load;

use std::collections::HashSet;
use std::sync::Arc;

use belay_base::Notice;
use belay_llm::{Block, Reply, ToolSpec};
use belay_tools::{Checker, Registry, Tool};

use self::load::{LOAD_TOOLS, LoadTools, Loaded};
use crate::agent_kind::AgentKind;
use crate::extensions::Extensions;
use crate::log::{RepairedArguments, WrittenNames};
use crate::policy::may_name;
use crate::prompt::{Variant, as_own_call};
use crate::tokens::text_tokens;

/// With more outside tools than this, or schemas above a tenth of the window, the model loads those it needs.
const MAX_TOLD: usize = 30;

pub(crate) struct Toolbox {
    /// All that answer a call.
    pub all: Arc<Registry>,
    own: Arc<Registry>,
    loaded: Loaded,
    /// It may have fewer tools than its parent.
    agent: Option<Arc<AgentKind>>,
    /// It looks over the turn's edits.
    pub checker: Option<Arc<dyn Checker>>,
    /// What their sources say about the use of the tools.
    pub instructions: Vec<String>,
    /// What `all` was made from: the offered tools, the excluded names, and what was loaded then.
    made_from: Option<Makings>,
}

pub(crate) struct Restocked {
    /// The list that the model is told of may be another now.
    pub has_changed: bool,
    /// What is missing and why.
    pub notices: Vec<Notice>,
}

type Makings = (Vec<Arc<dyn Tool>>, Vec<String>, Vec<String>);

impl Toolbox {
    /// `told` is the chat's last tool list, which holds what the model has loaded.
    pub fn new(own: Registry, told: &[ToolSpec], agent: Option<Arc<AgentKind>>, extensions: &Extensions) -> Self {
        let loaded = told.iter().skip_while(|spec| spec.name != LOAD_TOOLS).skip(1).map(|spec| spec.name.clone());
        let own = Arc::new(own);
        let loaded = Arc::new(loaded.collect::<Vec<_>>().into());
        let checker = extensions.sources.iter().find_map(|source| source.checker());
        Self { all: own.clone(), own, loaded, agent, checker, instructions: Vec::new(), made_from: None }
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
    pub fn understand(&self, reply: &mut Reply) -> (RepairedArguments, WrittenNames) {
        let (mut repaired, mut written_names) = (RepairedArguments::new(), WrittenNames::new());
        for block in &mut reply.blocks {
            let Block::Call(call) = block else { continue };
            if let Some(own) = as_own_call(call).filter(|_| self.all.get(&call.name).is_err()) {
                written_names.insert(call.id.clone(), std::mem::replace(&mut call.name, own.name.clone()));
                repaired.insert(call.id.clone(), self.all.repaired(&own).unwrap_or(own.arguments));
                continue;
            }
            if let Some(name) = self.all.meant(&call.name) {
                call.name = name.into();
            }
            repaired.extend(self.all.repaired(call).map(|arguments| (call.id.clone(), arguments)));
        }
        (repaired, written_names)
    }

    /// Asks the configured sources for their tools.
    pub async fn restock(&mut self, extensions: &Extensions) -> Restocked {
        let offer = extensions.offer().await;
        let mut notices = offer.notices;
        self.instructions = offer.instructions;
        let Some(clashes) = self.take_in(offer.tools, extensions.excluded.clone()) else {
            return Restocked { has_changed: false, notices };
        };
        notices.extend(clashes);
        notices.extend(extensions.hooks.warnings(&self.all.names()));
        Restocked { has_changed: true, notices }
    }

    /// None if nothing has changed, and else a notice for each tool whose name is taken.
    fn take_in(&mut self, offered: Vec<Arc<dyn Tool>>, excluded: Vec<String>) -> Option<Vec<Notice>> {
        let loaded = self.loaded.lock().clone();
        if let Some((tools, was_excluded, was_loaded)) = &self.made_from
            && (tools.len(), was_excluded, was_loaded) == (offered.len(), &excluded, &loaded)
            && tools.iter().zip(&offered).all(|(old, new)| Arc::ptr_eq(old, new))
        {
            return None;
        }
        let mut all = self.own.with(offered.clone());
        let (mut seen, mut notices) = (HashSet::from([LOAD_TOOLS.to_owned()]), Vec::new());
        all.retain(|name| {
            let is_new = seen.insert(name.into());
            notices.extend((!is_new).then(|| Notice::ToolNameTaken { tool: name.into() }));
            let is_its_own = self.agent.as_ref().is_none_or(|agent| agent.has_tool(name));
            is_new && is_its_own && !excluded.iter().any(|pattern| may_name(pattern, name))
        });
        let outside = all.names().into_iter().filter(|name| all.get(name).is_ok_and(|tool| tool.is_outside()));
        let loader = LoadTools { names: outside.map(Into::into).collect(), loaded: self.loaded.clone() };
        self.all = Arc::new(if loader.names.is_empty() { all } else { all.with(vec![Arc::new(loader)]) });
        self.made_from = Some((offered, excluded, loaded));
        Some(notices)
    }
}
