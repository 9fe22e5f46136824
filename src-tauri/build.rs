fn main() {
    // The pages are embedded in the program, so a new build of them needs a new program.
    println!("cargo:rerun-if-changed=../ui/dist");
    tauri_build::build();
}
