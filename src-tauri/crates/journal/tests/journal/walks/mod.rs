//! Seeded walks that mix all that can happen to a workspace. `BELAY_WALKS` says how many, from `BELAY_SEED`.

mod oracle;
mod player;

use player::Player;

const STEPS: usize = 30;

#[test]
fn walks_that_once_went_wrong_hold() {
    for seed in [3098, 3192, 3887, 4821, 5457, 6816, 9695] {
        let mut player = Player::new(seed);
        (0..STEPS).for_each(|_| player.step());
        player.finish();
    }
}

#[test]
fn no_users_line_is_lost_no_kept_line_goes_and_no_reverted_line_returns() {
    let number = |name, default| std::env::var(name).map_or(default, |value: String| value.parse::<u64>().unwrap());
    let first = number("BELAY_SEED", 0);
    let walk = |seed| {
        let mut player = Player::new(seed);
        (0..STEPS).for_each(|_| player.step());
        player.finish()
    };
    // The journal has a pool's work of its own, which must not wait behind other walks.
    let seeds: Vec<_> = (first..first + number("BELAY_WALKS", 60)).collect();
    let share = seeds.len().div_ceil(rayon::current_num_threads());
    let seen = std::thread::scope(|scope| {
        let threads: Vec<_> = seeds
            .chunks(share)
            .map(|seeds| scope.spawn(move || seeds.iter().map(|seed| walk(*seed)).collect::<Vec<_>>()))
            .collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect::<Vec<_>>()
    });
    let total = |at: usize| seen.iter().map(|counts: &[usize; 4]| counts[at]).sum::<usize>();
    let [from_history, kept, reverted, pruned] = [0, 1, 2, 3].map(total);
    println!(
        "{} walks: {from_history} lines only in the history, {kept} kept, {reverted} reverted; {pruned} walks pruned",
        seen.len()
    );
    assert!(seen.len() < 60 || [from_history, kept, reverted, pruned].iter().all(|count| *count > 0));
}
