//! Makes the bundled catalogue: `cargo run --example catalogue < api.json > catalogue/models.tsv`.

use std::io::{self, Write};

fn main() -> io::Result<()> {
    let data = serde_json::from_reader(io::stdin().lock())?;
    io::stdout().write_all(belay_llm::Catalogue::extract(&data).lines.as_bytes())
}
