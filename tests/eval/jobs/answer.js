import { latin1, lines } from "../judging.js";

export default [
  {
    name: "yaml-port",
    request: "Which port does the database use, according to deploy/services.yaml? Give only that number.",
    files: { "deploy/services.yaml": lines("web:", "  port: 8071", "database:", "  port: 5439") },
    judge: ({ answered }) => answered(/\b5439\b/, /8071/),
    answer: "5439",
  },
  {
    name: "go-definition",
    request: "Which file defines the function parseHeader? Name only that file.",
    files: {
      "cmd/main.go": lines("package main", "", "func main() {", "\tserve()", "}"),
      "wire/decode.go": lines("package wire", "", "func parseHeader(line string) string {", "\treturn line", "}"),
      "wire/encode.go": lines("package wire", "", "func writeHeader(name string) string {", "\treturn name", "}"),
    },
    judge: ({ answered }) => answered(/decode\.go/, /encode\.go|main\.go/),
    answer: "wire/decode.go",
  },
  {
    name: "rust-constant",
    request: "What is the value of RETRY_LIMIT in this project?",
    files: {
      "src/main.rs": lines("mod net;", "", "fn main() {", '    println!("{}", net::RETRY_LIMIT);', "}"),
      "src/net.rs": lines("pub const TIMEOUT_SECONDS: u32 = 45;", "pub const RETRY_LIMIT: u32 = 17;"),
    },
    judge: ({ answered }) => answered(/\b17\b/, /\b45\b/),
    answer: "17",
  },
  {
    name: "latin1-table",
    request: "According to stock.csv, how many crêpes are in stock?",
    files: { "stock.csv": latin1(lines("article;quantité", "éclairs;58", "crêpes;23", "gâteaux;64")) },
    judge: ({ answered }) => answered(/\b23\b/, /58|64/),
    answer: "23",
  },
  {
    name: "java-todo",
    request: "Find the TODO comment in this project, and tell me what it says.",
    files: {
      "src/Cart.java": lines("class Cart {", "    // Holds the items.", "    int size;", "}"),
      "src/Invoice.java": lines("class Invoice {", "    // TODO: support refunds", "    int total;", "}"),
    },
    judge: ({ answered }) => answered(/refunds/i, /Holds the items/),
    answer: "It says: support refunds.",
  },
];
