use belay_engine::{Event, Mode};
use serde_json::json;

use crate::bench::{Bench, fields};
use crate::model::{call, say};

#[tokio::test]
async fn pages_hold_whole_turns_and_add_up_to_the_transcript() {
    let mut bench = Bench::new(&[]).await;
    let todos = json!({ "todos": [{ "content": "Later", "status": "pending" }] });
    bench.turn(Mode::Ask, [call("update_todos", todos), say("Noted.")]).await;
    for n in 0..49 {
        bench.turn(Mode::Ask, [say(&format!("Reply {n}."))]).await;
    }
    let (chat, count) = (bench.chat(), |events: &[Event]| fields(events, "usage", "").as_array().unwrap().len());
    let last = chat.last_page().await.unwrap();
    let totals = chat.totals(last.earlier.unwrap()).await.unwrap();
    assert_eq!(count(&totals) + count(&last.events), 51);
    assert_eq!(fields(&totals, "toolResult", "/display/todos/0/content"), json!(["Later"]));

    let (mut events, mut earlier, mut pages) = (last.events, last.earlier, 1);
    while let Some(end) = earlier {
        let page = chat.page(end).await.unwrap();
        assert!(matches!(page.events[0], Event::User { .. }));
        // The chat's mode comes first.
        events.splice(1..1, page.events);
        (earlier, pages) = (page.earlier, pages + 1);
    }
    assert_eq!(pages, 3);
    assert_eq!(events, chat.transcript().await.unwrap().events);
}
