import { run } from "./run.js";

run("cargo", "build", "--locked", "--bin", "belay");
run("node", "--test", "--test-reporter=spec", "tests/real-model/llama.test.js");
