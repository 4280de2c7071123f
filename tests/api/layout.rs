//! The rules in `docs/architecture.md` about who may import what.

use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<(PathBuf, String)> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![(path.into(), std::fs::read_to_string(path).unwrap())],
    }
}

/// The names that follow `prefix` in some code, alone or in a group.
fn named_after(prefix: &str, code: &str) -> Vec<String> {
    let name = |text: &str| {
        text.trim_start().chars().take_while(|letter| letter.is_alphanumeric() || *letter == '_').collect()
    };
    let mut names = Vec::new();
    for rest in code.split(prefix).skip(1) {
        let mut depth = 0;
        names.push(name(rest));
        for (index, mark) in rest.char_indices() {
            depth += i32::from(mark == '{') - i32::from(mark == '}');
            match (depth, mark) {
                (..=0, _) => break,
                (1, '{' | ',') => names.push(name(&rest[index + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name: &String| !name.is_empty());
    names
}

#[test]
fn grouped_imports_are_seen() {
    let code = "use crate::{base::{Error, host}, \n api::x, cli};\nlet y = crate::scene::Z { api, b };";
    assert_eq!(named_after("crate::", code), ["base", "api", "cli", "scene"]);
}

#[test]
fn each_folder_imports_only_from_those_below_it() {
    let map = include_str!("../../docs/architecture.md").split("## Rules").next().unwrap();
    let folders: Vec<_> =
        map.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let server = Path::new("server");
    assert_eq!(folders.len() + 1, server.read_dir().unwrap().count(), "the map lists every folder");
    for (index, folder) in folders.iter().enumerate() {
        for (path, code) in sources(&server.join(folder)) {
            let depth = path.components().count() - 1 - usize::from(path.ends_with("mod.rs"));
            for name in ["crate::", &"super::".repeat(depth)].iter().flat_map(|root| named_after(root, &code))
            {
                assert!(!folders[..index].contains(&&*name), "{} imports {name}", path.display());
            }
            assert!(index <= 2 || !code.contains("tokio::"), "{} uses tokio", path.display());
            assert!(*folder == "script" || !code.contains("mlua::"), "{} uses Lua", path.display());
        }
    }
}

#[test]
fn a_kernels_twins_know_neither_each_other_nor_who_chooses_between_them() {
    for folder in ["cpu", "gpu", "kernels", "field"] {
        for (path, code) in sources(&Path::new("server/compute").join(folder)) {
            let names = named_after("crate::compute::", &code);
            let wrong = names
                .iter()
                .find(|name| ["cpu", "gpu", "solvers", "Surface", "Swarm"].contains(&name.as_str()));
            assert_eq!(wrong, None, "{}", path.display());
        }
    }
}
