//! What Gateward puts in one file, and how to take it out again.

use std::path::PathBuf;

use serde_json::{Map, Value};

use super::{Format, Site};
use crate::protocol::Moment;

/// Of the MCP server and of the plugin.
const NAME: &str = "gateward";

pub struct Piece {
    pub path: PathBuf,
    pub content: Content,
}

pub enum Content {
    /// The whole file is Gateward's.
    Text(String),
    /// Gateward's part of a file that also holds the user's settings.
    Entries(Entries),
}

#[derive(Default)]
pub struct Entries {
    /// The keys of the map of events, if the file has one. Gateward's hooks on other events than `hooks` leave it.
    pub events: Option<&'static [&'static str]>,
    /// One item for each event's list.
    pub hooks: Vec<(&'static str, Value)>,
    /// The keys of a list that must name Gateward's plugin.
    pub plugins: Option<&'static [&'static str]>,
    /// The keys of the map of MCP servers, and Gateward's entry where it is wanted.
    pub server: Option<(&'static [&'static str], Option<Value>)>,
    /// Whether the host insists on `"version": 1`.
    pub is_versioned: bool,
}

impl Piece {
    /// `item` gives the item for an event's list.
    pub fn hooks(
        path: PathBuf,
        events: &[(&'static str, Moment)],
        item: impl Fn(Moment) -> Value,
    ) -> Self {
        let hooks = events
            .iter()
            .map(|(event, moment)| (*event, item(*moment)))
            .collect();
        Self {
            path,
            content: Content::Entries(Entries {
                events: Some(&["hooks"]),
                hooks,
                ..Entries::default()
            }),
        }
    }

    pub fn server(path: PathBuf, keys: &'static [&'static str], server: Value) -> Self {
        Self {
            path,
            content: Content::Entries(Entries {
                server: Some((keys, Some(server))),
                ..Entries::default()
            }),
        }
    }

    /// Adds the MCP server to a file of hooks.
    pub fn with_server(mut self, keys: &'static [&'static str], server: Value) -> Self {
        if let Content::Entries(entries) = &mut self.content {
            entries.server = Some((keys, Some(server)));
        }
        self
    }

    pub fn without_server(mut self) -> Self {
        if let Content::Entries(Entries {
            server: Some((_, server)),
            ..
        }) = &mut self.content
        {
            *server = None;
        }
        self
    }

    /// For a file whose events are not under `hooks`.
    pub fn at_top_level(mut self) -> Self {
        if let Content::Entries(entries) = &mut self.content {
            entries.events = Some(&[]);
        }
        self
    }

    pub fn with_plugin(mut self, keys: &'static [&'static str]) -> Self {
        if let Content::Entries(entries) = &mut self.content {
            entries.plugins = Some(keys);
        }
        self
    }

    pub fn versioned(mut self) -> Self {
        if let Content::Entries(entries) = &mut self.content {
            entries.is_versioned = true;
        }
        self
    }

    pub fn holds_hook(&self) -> bool {
        !matches!(&self.content, Content::Entries(entries) if entries.events.is_none())
    }

    pub fn holds_server(&self) -> bool {
        matches!(
            &self.content,
            Content::Entries(Entries {
                server: Some((_, Some(_))),
                ..
            })
        )
    }

    /// The file with this piece in it. `None` is a file that doesn't exist.
    pub fn put_in(&self, site: &Site, text: Option<&str>) -> Result<Option<String>, String> {
        match &self.content {
            Content::Text(_) if text.is_some_and(|text| !is_our_file(text)) => {
                Err("Gateward did not write it".into())
            }
            // Git may have checked it out with Windows line endings, which only a script with `#!` can't bear.
            Content::Text(ours)
                if !ours.starts_with("#!")
                    && text.is_some_and(|text| text.lines().eq(ours.lines())) =>
            {
                Ok(text.map(Into::into))
            }
            Content::Text(ours) => Ok(Some(ours.clone())),
            Content::Entries(entries) => self.change_data(text, |data| entries.put_in(site, data)),
        }
    }

    /// The file without this piece. A file that held nothing else is gone.
    pub fn take_out(&self, site: &Site, text: Option<&str>) -> Result<Option<String>, String> {
        let Content::Entries(entries) = &self.content else {
            return Ok(text.filter(|text| !is_our_file(text)).map(Into::into));
        };
        let rest = self.change_data(text, |data| {
            entries.take_out(site, data);
            Ok(())
        })?;
        let is_blank = |rest: &str| {
            rest.chars()
                .all(|letter| letter.is_whitespace() || "{}".contains(letter))
        };
        Ok(rest.filter(|rest| Some(rest.as_str()) == text || !is_blank(rest)))
    }

    fn change_data(
        &self,
        text: Option<&str>,
        change: impl FnOnce(&mut Value) -> Result<(), String>,
    ) -> Result<Option<String>, String> {
        let format = Format::of(&self.path);
        let mut data = format.parse(text.unwrap_or_default())?;
        change(&mut data)?;
        let changed = format.rewrite(text.unwrap_or_default(), &data)?;
        Ok(Some(changed).filter(|changed| text.is_some() || !changed.is_empty()))
    }
}

fn is_our_file(text: &str) -> bool {
    text.contains("`gateward install")
}

impl Entries {
    fn put_in(&self, site: &Site, data: &mut Value) -> Result<(), String> {
        if self.is_versioned {
            map_at(data, &[])?.entry("version").or_insert(1.into());
        }
        self.remove_hooks(site, data, |event| {
            self.hooks.iter().all(|(ours, _)| *ours != event)
        });
        if let Some(keys) = self.plugins {
            let plugins = list_at(data, keys)?;
            if !plugins.contains(&NAME.into()) {
                plugins.push(NAME.into());
            }
        }
        for (event, item) in &self.hooks {
            let list = list_at(data, &[self.events.unwrap_or_default(), &[event]].concat())?;
            // Codex ties its approval to an item's place in the list, so ours keeps its place.
            let place = list.iter().position(|old| is_all_ours(site, old));
            remove_ours(site, list);
            list.insert(place.unwrap_or(list.len()).min(list.len()), item.clone());
        }
        match &self.server {
            Some((keys, Some(server))) => {
                let entry = map_at(data, &[keys, &[NAME][..]].concat())?;
                entry.extend(server.as_object().cloned().unwrap_or_default());
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// The binary that one of the hooks in the file runs.
    pub fn binary_in(&self, site: &Site, mut data: Value) -> Option<String> {
        let events = value_at(&mut data, self.events?)?.as_object()?;
        let mut items = events.values().filter_map(Value::as_array).flatten();
        items.find_map(|item| binary_in(site, item))
    }

    /// Takes Gateward out of the chosen events, and drops the lists and the map that this leaves empty.
    fn remove_hooks(&self, site: &Site, data: &mut Value, is_chosen: impl Fn(&str) -> bool) {
        let Some(keys) = self.events else { return };
        let Some(events) = value_at(data, keys).and_then(Value::as_object_mut) else {
            return;
        };
        let had_events = !events.is_empty();
        events.retain(|event, list| match list.as_array_mut() {
            Some(list) if is_chosen(event) => !remove_ours(site, list) || !list.is_empty(),
            _ => true,
        });
        if had_events && events.is_empty() {
            remove_with_empty_parents(data, keys);
        }
    }

    fn take_out(&self, site: &Site, data: &mut Value) {
        let before = data.clone();
        self.remove_hooks(site, data, |_| true);
        if let Some(keys) = self.plugins
            && let Some(plugins) = value_at(data, keys).and_then(Value::as_array_mut)
            && let Some(place) = plugins.iter().position(|plugin| plugin == NAME)
        {
            plugins.remove(place);
            if plugins.is_empty() {
                remove_with_empty_parents(data, keys);
            }
        }
        if let Some((keys, _)) = self.server {
            remove_with_empty_parents(data, &[keys, &[NAME]].concat());
        }
        if self.is_versioned
            && *data != before
            && data.as_object().is_some_and(|rest| rest.len() == 1)
        {
            remove_with_empty_parents(data, &["version"]);
        }
    }
}

/// The binary that an item of an event's list runs, if the item or a hook in its group is Gateward's.
fn binary_in(site: &Site, item: &Value) -> Option<String> {
    match item["hooks"].as_array() {
        Some(group) => group.iter().find_map(|hook| binary_in(site, hook)),
        None => site.binary_of(item["command"].as_str().or(item["bash"].as_str())?),
    }
}

fn is_all_ours(site: &Site, item: &Value) -> bool {
    let is_ours = |hook| binary_in(site, hook).is_some();
    is_ours(item)
        && item["hooks"]
            .as_array()
            .is_none_or(|group| group.iter().all(is_ours))
}

/// Also looks inside groups that the user shares with Gateward. Says whether the list changed.
fn remove_ours(site: &Site, list: &mut Vec<Value>) -> bool {
    let had_ours = list.iter().any(|item| binary_in(site, item).is_some());
    list.retain(|item| !is_all_ours(site, item));
    for group in list
        .iter_mut()
        .filter_map(|item| item.get_mut("hooks")?.as_array_mut())
    {
        remove_ours(site, group);
    }
    had_ours
}

/// The list under these keys, made where it is missing.
fn list_at<'a>(data: &'a mut Value, keys: &[&str]) -> Result<&'a mut Vec<Value>, String> {
    let not_a_list = || format!("`{}` is not a list", keys.join("."));
    let (last, above) = keys.split_last().ok_or_else(not_a_list)?;
    let list = map_at(data, above)?.entry(*last).or_insert(Value::Null);
    if list.is_null() {
        *list = Value::Array(Vec::new());
    }
    list.as_array_mut().ok_or_else(not_a_list)
}

fn value_at<'a>(data: &'a mut Value, keys: &[&str]) -> Option<&'a mut Value> {
    keys.iter().try_fold(data, |value, key| value.get_mut(key))
}

/// The map under these keys, made where it is missing.
fn map_at<'a>(data: &'a mut Value, keys: &[&str]) -> Result<&'a mut Map<String, Value>, String> {
    let not_a_map = || format!("`{}` is not a map", keys.join("."));
    let mut map = data.as_object_mut().ok_or_else(not_a_map)?;
    for key in keys {
        let value = map.entry(*key).or_insert(Value::Null);
        if value.is_null() {
            *value = Map::new().into();
        }
        map = value.as_object_mut().ok_or_else(not_a_map)?;
    }
    Ok(map)
}

fn remove_with_empty_parents(data: &mut Value, keys: &[&str]) -> bool {
    let (Some(map), [key, rest @ ..]) = (data.as_object_mut(), keys) else {
        return false;
    };
    let empties = |child: &mut Value| {
        remove_with_empty_parents(child, rest) && *child == Value::from(Map::new())
    };
    (rest.is_empty() || map.get_mut(*key).is_some_and(empties)) && map.remove(*key).is_some()
}
