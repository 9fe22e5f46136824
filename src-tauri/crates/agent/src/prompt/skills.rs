use belay_base::text::clip;

const SKILLS: &str = concat!("\n", include_str!("parts/skills.md"));

#[derive(Clone)]
pub struct Skill {
    pub name: String,
    pub description: String,
    /// Of its `SKILL.md`, as `read_file` takes it.
    pub path: String,
    /// What the variables in that file stand for. It is never cut.
    pub legend: String,
}

/// The end of the system prompt. Descriptions are cut so that the list fits in `room` bytes, as far as they can be.
pub(crate) fn skill_list(skills: &[Skill], room: usize) -> String {
    if skills.is_empty() {
        return String::new();
    }
    let line = |Skill { name, description, path, legend }: &Skill| {
        let share = (room / skills.len()).saturating_sub(name.len() + path.len() + legend.len());
        format!("- {name} ({path:?}): {}{legend}\n", clip(description, share))
    };
    let mut used = 0;
    let fitting = skills.iter().map(line).take_while(|line| {
        used += line.len();
        used <= room * 2
    });
    [SKILLS.into()].into_iter().chain(fitting).collect()
}
