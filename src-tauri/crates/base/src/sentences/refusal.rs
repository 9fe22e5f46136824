sentences! {
    /// Why a call was not let through. The sentence is an order to the model, so a host words it anew for the user.
    pub enum Refusal {
        ByUser = "The user denied this. Do not repeat it; ask what they want instead.",
        ByUserWithWords { words: String } = "The user denied this, and said: {words}",
        Unattended = "Denied: this needs approval, and nobody is there to give it. \
            Do without it, or say what should be allowed.",
        ByRule { rule: String } = "The user's rule `{rule}` denies this. Do without it, and do not work around it.",
        ByHook { reason: String } = "A hook of the user's blocked this call: {reason}",
        /// `cause` is the hazard's sentence.
        Blocked { hazard: Option<super::Hazard>, cause: String } = "This command is blocked in every mode: {cause}. \
            Do not try it in another form.",
        EditInPlanMode = "Plan mode changes no files. Finish the plan, and the user can start the work.",
        AccessInPlanMode = "Plan mode gives commands no more access. Leave `access` out, or put this step in the plan.",
        NoSandboxInPlanMode = "Plan mode runs commands only in a sandbox, and this machine has none. \
            Use the file tools.",
    }
}
