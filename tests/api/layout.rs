//! The rule in `docs/architecture.md` that imports run one way.

use std::path::Path;

fn sources(path: &Path) -> Vec<String> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![std::fs::read_to_string(path).unwrap()],
    }
}

#[test]
fn each_folder_imports_only_from_those_below_it() {
    let map = include_str!("../../docs/architecture.md")
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    let (folders, server) = (map.collect::<Vec<_>>(), Path::new(env!("CARGO_MANIFEST_DIR")).join("server"));
    assert_eq!(folders.len() + 1, server.read_dir().unwrap().count(), "the map lists every folder");
    for (index, folder) in folders.iter().enumerate() {
        let code = sources(&server.join(folder)).concat();
        for above in &folders[..index] {
            assert!(!code.contains(&format!("crate::{above}")), "{folder} imports {above}");
        }
        assert!(index <= 2 || !code.contains("tokio::"), "{folder} uses tokio");
        assert!(*folder == "script" || !code.contains("mlua::"), "{folder} uses Lua");
    }
}
