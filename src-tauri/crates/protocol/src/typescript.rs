//! Generates the window's types and client from the table. The test fails while they are out of date.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use crate::connection::Target;
use crate::request::camel_case;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../ui/src/api");
const HEADER: &str =
    "// Generated from the protocol's table by `UPDATE_TYPES=1 cargo test --workspace --lib typescript`.\n";

pub(crate) struct Client {
    config: Config,
    /// By name.
    declarations: BTreeMap<String, String>,
    functions: Vec<String>,
}

impl Client {
    /// Its name in TypeScript. It and all that it holds are declared.
    pub fn type_of<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&self.config)
    }

    pub fn add<T: Target, Reply: TS + 'static>(&mut self, name: &str, docs: &[&str], arguments: Vec<(&str, String)>) {
        let mut fields = Vec::from_iter(T::IS_CHAT.then(|| "chatId: string".to_owned()));
        for (field, kind) in arguments {
            fields.push(format!("{}{}: {kind}", camel_case(field), if kind.ends_with("| null") { "?" } else { "" }));
        }
        let (parameter, argument) = match fields.is_empty() {
            true => (String::new(), ""),
            false => (format!("args: {{ {} }}", fields.join(", ")), ", args"),
        };
        let docs = if docs.is_empty() { String::new() } else { format!("  /**{} */\n", docs.concat()) };
        let reply = self.type_of::<Reply>();
        self.functions
            .push(format!("{docs}  {}: ({parameter}) => call<{reply}>({name:?}{argument}),\n", camel_case(name)));
    }
}

impl TypeVisitor for Client {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        if T::output_path().is_some() && !self.declarations.contains_key(&T::ident(&self.config)) {
            let declaration = format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            self.declarations.insert(T::ident(&self.config), declaration);
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn the_windows_client_matches_the_table() {
    let config = Config::new().with_large_int("number");
    let mut client = Client { config, declarations: BTreeMap::new(), functions: Vec::new() };
    client.type_of::<belay_engine::Error>();
    crate::table::describe(&mut client);
    let types: String = client.declarations.into_values().collect();
    let functions = client.functions.concat();
    let wanted =
        format!("{HEADER}\nimport {{ call }} from \"./call\";\n\nexport const api = {{\n{functions}}};\n{types}");
    let file = format!("{FOLDER}/generated.ts");
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(&file, &wanted).unwrap();
    }
    assert!(
        std::fs::read_to_string(&file).unwrap() == wanted,
        "{file} is out of date: its first line says how to remake it"
    );
}
