//! Calls with a slip that could take them to the wrong place. Each gives the text that was meant, or is refused.

use fastrand::Rng;

use super::calls::{Call, SLIPS, Slip, call};
use super::sources::{EXTENSIONS, sources};
use crate::scratch::{Scratch, number_from};

#[test]
fn no_call_with_a_slip_lands_in_a_wrong_place() {
    let (calls, seed) = (number_from("BELAY_EDIT_CALLS", 840) as usize, number_from("BELAY_SEED", 1));
    let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(seed));
    let sources = EXTENSIONS.map(sources);
    let mut wrong = Vec::new();
    let mut refused_in_all = 0;
    let of_each = calls.div_ceil(SLIPS.len() - 1);
    for slip in SLIPS {
        let mut refused = 0;
        for nth in 0..of_each {
            let (extension, texts) = (EXTENSIONS[nth % EXTENSIONS.len()], &sources[nth % EXTENSIONS.len()]);
            let any = |_| call(rng.choice(texts).unwrap(), extension, slip, &mut rng);
            let Call { before, edits, meant } = (0..10_000).find_map(any).unwrap();
            match scratch.edited_as(&format!("a.{extension}"), &before, &edits) {
                Ok(after) if after == meant => {}
                Ok(after) => {
                    let difference = similar::TextDiff::from_lines(&meant, &after).unified_diff().to_string();
                    wrong.push(format!("{slip:?} in {extension}: {edits:?}\n{difference}"));
                }
                Err(_) => refused += 1,
            }
        }
        println!("{slip:?}: {refused} of {of_each} refused");
        // Refusing everything would be safe too.
        let most_percent = match slip {
            Slip::None => 10,
            Slip::WrongAnchor | Slip::MissingAnchor => 100,
            _ => 75,
        };
        assert!(refused * 100 <= of_each * most_percent, "{slip:?}: {refused} of {of_each} refused");
        refused_in_all += if slip == Slip::None { 0 } else { refused };
    }
    println!("with a slip: {refused_in_all} of {} refused", of_each * (SLIPS.len() - 1));
    assert!(wrong.is_empty(), "seed {seed}, {} wrong:\n{}", wrong.len(), wrong[..wrong.len().min(30)].join("\n"));
}
