import { run } from "./run.js";

run("cargo", "build", "--locked", "--workspace", "--bin", "belay");
run("node", "--test", "--test-reporter=spec", "tests/real-model/llama.test.js");
