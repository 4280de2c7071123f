//! `docs/layers.md` and `scripts/tarn.d.luau` are made from the server's own declarations.
//! `UPDATE_REFERENCE=1 cargo test reference` writes them again.

use std::fmt::Write;
use std::path::Path;

use crate::support::{Server, Value};

#[test]
fn the_generated_files_are_current() {
    let server = Server::on("cpu");
    let (kinds, effects) = (server.get("/v1/kinds").json(), server.get("/v1/effects").json());
    for (name, text) in [("docs/layers.md", page(&kinds, &effects)), ("scripts/tarn.d.luau", types(&kinds))] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
        if std::env::var_os("UPDATE_REFERENCE").is_some() {
            std::fs::write(&path, &text).unwrap();
        }
        assert!(
            std::fs::read_to_string(&path).unwrap() == text,
            "{name} is stale; run UPDATE_REFERENCE=1 cargo test reference"
        );
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> + Clone {
    list.as_array().into_iter().flatten()
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A schema's type, leaving out null.
fn type_of(schema: &Value) -> &str {
    text(schema["type"].get(0).unwrap_or(&schema["type"]))
}

fn alternatives(schema: &Value) -> impl Iterator<Item = &Value> {
    items(&schema["anyOf"]).filter(|option| option["type"] != "null")
}

fn page(kinds: &Value, effects: &Value) -> String {
    let mut page = String::from(include_str!("reference/layers.md"));
    for kind in items(kinds) {
        write!(
            page,
            "\n## {}\n\n{}\n{}",
            text(&kind["name"]),
            text(&kind["description"]),
            tables(&kind["params"], "Parameter")
        )
        .unwrap();
        if items(&kind["fields"]).count() > 0 {
            page += "\n| Field | Writable | Holds |\n|---|---|---|\n";
        }
        for field in items(&kind["fields"]) {
            let writable = if field["writable"] == true { "yes" } else { "no" };
            writeln!(page, "| `{}` | {writable} | {} |", text(&field["name"]), text(&field["description"]))
                .unwrap();
        }
        for action in items(&kind["actions"]) {
            let (name, description) = (text(&action["name"]), text(&action["description"]));
            write!(
                page,
                "\n### {}: {name}\n\n{description}\n{}",
                text(&kind["name"]),
                tables(&action["args"], "Argument")
            )
            .unwrap();
        }
    }
    page += "\n## Mesh effects\n";
    for effect in items(effects) {
        write!(
            page,
            "\n### {}\n\n{}\n{}",
            text(&effect["name"]),
            text(&effect["description"]),
            tables(&effect["params"], "Parameter")
        )
        .unwrap();
    }
    page
}

/// A table of an object's keys, and one more for each of its modes.
fn tables(schema: &Value, heading: &str) -> String {
    let (mut out, body) = (String::new(), rows(schema, ""));
    if !body.is_empty() {
        write!(out, "\n| {heading} | Default | Takes | Meaning |\n|---|---|---|---|\n{body}").unwrap();
    }
    for (index, mode) in items(&schema["oneOf"]).enumerate() {
        let (tag, name) =
            properties(mode).find_map(|(tag, property)| Some((tag, property.get("const")?))).unwrap();
        let default = if index == 0 { " (the default)" } else { "" };
        write!(
            out,
            "\nWith `{tag}` `{}`{default}: {}\n{}",
            text(name),
            text(&mode["description"]),
            tables(mode, heading)
        )
        .unwrap();
    }
    out
}

fn rows(schema: &Value, prefix: &str) -> String {
    let row = |(name, property): (&String, &Value)| {
        if property.get("properties").is_some() && property.get("oneOf").is_none() {
            return rows(property, &format!("{prefix}{name}."));
        }
        let default = match &property["default"] {
            Value::Object(entries) if entries.is_empty() => String::new(),
            Value::Object(_) if name == "fields" => "an example".into(),
            _ if property["format"] == "glsl" => "an example".into(),
            _ if items(&schema["required"]).any(|required| required == name) => "required".into(),
            Value::Null => String::new(),
            Value::String(word) => format!("`{word}`"),
            other => format!("`{other}`"),
        };
        let description = text(&property["description"]).replace('|', "\\|");
        let named = rows(&property["additionalProperties"], &format!("{prefix}{name}.NAME."));
        format!("| `{prefix}{name}` | {default} | {} | {description} |\n{named}", values(property))
    };
    properties(schema).filter(|(_, property)| property.get("const").is_none()).map(row).collect()
}

fn values(schema: &Value) -> String {
    let short = |bound: &Value| {
        bound
            .as_f64()
            .filter(|bound| bound.abs() >= 1e6 && bound % 1e6 == 0.0)
            .map_or(bound.to_string(), |bound| format!("{bound:e}"))
    };
    let most = schema.get("maximum").filter(|most| **most != u32::MAX).map(short);
    match (type_of(schema), schema.get("minimum").map(short), most) {
        _ if schema.get("anyOf").is_some() => {
            let options: Vec<_> = alternatives(schema).map(values).collect();
            options.join(if options.len() > 2 { "; " } else { ", or " })
        }
        _ if schema.get("enum").is_some() => items(&schema["enum"])
            .filter_map(Value::as_str)
            .map(|name| format!("`{name}`"))
            .collect::<Vec<_>>()
            .join(", "),
        ("number" | "integer", Some(least), Some(most)) => format!("{least} to {most}"),
        ("number" | "integer", Some(least), None) => format!("{least} or more"),
        ("array", ..) if schema["minItems"] == schema["maxItems"] && !schema["minItems"].is_null() => {
            format!("{} × ({})", schema["minItems"], values(&schema["items"]))
        }
        ("array", ..) => "list".into(),
        ("string", ..) => schema["format"].as_str().unwrap_or("text").into(),
        ("", ..) => "any".into(),
        ("object", ..) if schema.get("properties").is_some() => {
            format!("`{{{}}}`", properties(schema).map(|(key, _)| &**key).collect::<Vec<_>>().join(", "))
        }
        (name, ..) => name.into(),
    }
}

fn types(kinds: &Value) -> String {
    let (mut types, mut kinds_by_name) = (String::new(), String::new());
    for kind in items(kinds) {
        let (kind_name, description) = (text(&kind["name"]), text(&kind["description"]));
        let name = kind_name[..1].to_uppercase() + &kind_name[1..];
        let (mut given, mut layer) = (String::new(), String::new());
        for (key, (schema, union)) in members(&kind["params"]) {
            let comment = schema["description"].as_str().map(|description| format!("\t--- {description}\n"));
            writeln!(given, "{}\t{key}: {},", comment.unwrap_or_default(), optional(&union)).unwrap();
            writeln!(
                layer,
                "\t{key}: {},",
                if schema["default"].is_null() { optional(&union) } else { union }
            )
            .unwrap();
        }
        for action in items(&kind["actions"]).filter(|action| action["name"] != "fill") {
            let mark =
                if items(&action["args"]["required"]).count() == 0 || action["args"].get("oneOf").is_some() {
                    "?"
                } else {
                    ""
                };
            let (description, args) = (text(&action["description"]), luau(&action["args"]));
            writeln!(
                layer,
                "\t--- {description}\n\t{}: (self: {name}, args: {args}{mark}) -> any,",
                text(&action["name"])
            )
            .unwrap();
        }
        writeln!(layer, "\t--- Runs whenever the layer is made or restarts.\n\ton_start: (self: {name}, handler: () -> ()) -> Timer,").unwrap();
        if items(&kind["actions"]).any(|action| action["name"] == "fill") {
            let names: Vec<_> = items(&kind["fields"]).map(|field| field["name"].to_string()).collect();
            let field = if names.is_empty() { "string".into() } else { names.join(" | ") };
            writeln!(
                layer,
                "\tsample: (self: {name}, field: {field}, column: number, row: number) -> number?,"
            )
            .unwrap();
            writeln!(
                layer,
                "\tfill: (self: {name}, field: {field}, value: Filling, mode: (\"set\" | \"add\")?) -> (),"
            )
            .unwrap();
        }
        write!(types, "\nexport type {name}Params = {{\n\tname: string?,\n\tvisible: boolean?,\n{given}}}\n")
            .unwrap();
        write!(types, "\n--- {description}\nexport type {name} = {{\n\tkind: string,\n\tname: string,\n\tvisible: boolean,\n{layer}}}\n").unwrap();
        kinds_by_name += &format!("\t{kind_name}: {name},\n");
    }
    write!(types, "\nexport type Layers = {{\n{kinds_by_name}}}\n").unwrap();
    include_str!("reference/tarn.d.luau").replace("-- LAYER TYPES\n", &types[1..])
}

/// An object's keys in all its modes, each with its first schema and its Luau type.
fn members(schema: &Value) -> Vec<(&String, (&Value, String))> {
    let mut members: Vec<(&String, (&Value, String))> = Vec::new();
    for (key, property) in properties(schema).chain(items(&schema["oneOf"]).flat_map(properties)) {
        let own = luau(property);
        match members.iter_mut().find(|(known, _)| *known == key) {
            Some((_, (_, union))) if union.contains(&own) => {}
            Some((_, (_, union))) => *union += &format!(" | {own}"),
            None => members.push((key, (property, own))),
        }
    }
    members
}

fn optional(union: &str) -> String {
    if union.contains(" | ") { format!("({union})?") } else { format!("{union}?") }
}

fn luau(schema: &Value) -> String {
    match type_of(schema) {
        _ if schema.get("anyOf").is_some() => alternatives(schema).map(luau).collect::<Vec<_>>().join(" | "),
        _ if schema.get("const").is_some() => schema["const"].to_string(),
        _ if schema.get("enum").is_some() => items(&schema["enum"])
            .filter(|name| !name.is_null())
            .map(Value::to_string)
            .collect::<Vec<_>>()
            .join(" | "),
        _ if schema["format"] == "expression" => "string | number".into(),
        "number" | "integer" => "number".into(),
        "array" => format!("{{ {} }}", luau(&schema["items"])),
        "object" if schema["additionalProperties"] == false || schema.get("oneOf").is_some() => {
            let member = |(key, (_, union)): (&String, (_, String))| match items(&schema["required"])
                .any(|required| required == key)
            {
                true => format!("{key}: {union}"),
                false => format!("{key}: {}", optional(&union)),
            };
            format!("{{ {} }}", members(schema).into_iter().map(member).collect::<Vec<_>>().join(", "))
        }
        "object" => "{ [string]: any }".into(),
        "" => "any".into(),
        name => name.into(),
    }
}
