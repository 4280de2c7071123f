//! What becomes of a mesh's `effects` when a script states another list.

use serde_json::Value;

/// Applies to the `current` list only what differs between the script's `last` and `next`, so that effects
/// which were placed, changed or removed by hand stay so.
pub fn reloaded(last: Option<&Value>, current: Option<&Value>, next: &Value) -> Value {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    if !next.is_array() && next.as_object().is_none_or(|table| !table.is_empty()) {
        return next.clone();
    }
    let (last, mut by_hand) = (last.map(list).unwrap_or_default(), current.map(list).unwrap_or_default());
    // What each of the script's effects has become. One with no id is known by its values, or else by its type.
    let mut became = vec![None; last.len()];
    for is_same in
        [is_still, |stated: &Value, now: &Value| stated["id"].is_null() && stated["type"] == now["type"]]
    {
        for (stated, now) in last.iter().zip(&mut became).filter(|(_, now)| now.is_none()) {
            *now = by_hand.iter().position(|now| is_same(stated, now)).map(|index| by_hand.remove(index));
        }
    }
    let (mut earlier, mut effects): (Vec<_>, Vec<_>) = (last.iter().zip(became).collect(), Vec::new());
    for stated in list(next) {
        let has_id = |other: &Value| !stated["id"].is_null() && other["id"] == stated["id"];
        let found = earlier.iter().position(|(before, _)| **before == stated || has_id(before));
        by_hand.retain(|other| !has_id(other));
        effects.extend(match found.map(|index| earlier.remove(index)) {
            Some((before, now)) if *before == stated => now,
            Some((before, Some(now))) if [before, &now].map(|it| &it["type"]) == [&stated["type"]; 2] => {
                Some(with_changes(now, before, &stated))
            }
            _ => Some(stated),
        });
    }
    effects.into_iter().chain(by_hand).collect()
}

fn is_still(stated: &Value, now: &Value) -> bool {
    match stated.as_object() {
        Some(stated) if stated.contains_key("id") => stated["id"] == now["id"],
        stated => stated.is_some_and(|stated| stated.iter().all(|(key, value)| now[key] == *value)),
    }
}

fn with_changes(mut now: Value, before: &Value, after: &Value) -> Value {
    let keys = [before, after].into_iter().filter_map(Value::as_object).flat_map(|effect| effect.keys());
    keys.filter(|key| before[key] != after[key]).for_each(|key| now[key] = after[key].clone());
    now
}
