import { join } from "node:path";
import { SIDEBAR } from "./window";

const REPEAT_TURN = `
import sqlite3, sys
path, title, turns = sys.argv[1:]
db = sqlite3.connect(path, timeout=60)
[(chat,)] = db.execute("SELECT id FROM chats WHERE title = ?", [title]).fetchall()
rows = db.execute("SELECT id, at, body FROM entries WHERE chat_id = ? ORDER BY id", [chat]).fetchall()
head = rows[-1][0]
for turn in range(2, int(turns) + 1):
    for _, at, body in rows:
        if not body.startswith('{"type":"setup"'):
            body = body.replace('"turn":1,', f'"turn":{turn},').replace('"turnId":"', f'"turnId":"{turn}-')
            row = [chat, head, at, body.replace("reply 1.", f"reply {turn}.")]
            head = db.execute("INSERT INTO entries (chat_id, parent, at, body) VALUES (?, ?, ?, ?)", row).lastrowid
db.commit()
`;

/** Has one real turn, and repeats it in the log. Turn N's reply ends in "TITLE reply N." */
export async function makeLongChat({ window, model, desktop }, title, turns) {
  model.script(`Some **Markdown**, with a list:\n\n- one\n- two\n\n${title} reply 1.`);
  await window.say(title);
  await window.finishes(`${title} reply 1.`);
  await window.press("New chat", SIDEBAR);
  await desktop.run("python3", "-c", REPEAT_TURN, join(desktop.env.BELAY_HOME, "chats.db"), title, String(turns));
}
