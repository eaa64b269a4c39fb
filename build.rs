//! Links the command so that it starts quickly on Linux, where loading it is a third of a small check.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |name| std::env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    if target("OS") != "linux" || target("ENV") != "gnu" || target("FEATURE").contains("crt-static") {
        return;
    }
    for argument in [
        // A fixed address leaves no tables to relocate.
        "-no-pie",
        // Each crate's code lies together, so fewer pages are touched.
        "-Wl,--sort-section=name",
        // The unwinder is linked in, which spares a shared library.
        "-Wl,--whole-archive,-lgcc_eh,--no-whole-archive",
    ] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}
