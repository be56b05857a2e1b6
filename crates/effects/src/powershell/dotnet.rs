//! The classes of .NET that scripts use on files, paths and text.

use std::path::PathBuf;

use base64::Engine;
use gateward_model::Manner;

use super::cmdlets::listing::Listing;
use super::exact::{derived, unknown_scalar};
use super::operators::truth_value;
use super::patterns::Case;
use super::value::{Value, as_lines};
use super::{Outcome, Session, Thrown};
use crate::FileKind;
use crate::changes::Transfer;
use crate::holes::Origin;
use crate::paths::to_text;
use crate::programs::windows::paths::{extension_start, joined_path, leaf, parent};
use crate::programs::windows::system::store_variable;
use crate::shell::Shell;

/// Whether a method of this name can change a file.
pub fn may_change(method: &str) -> bool {
    const STARTS: &[&str] = &[
        "delete", "move", "copy", "write", "append", "create", "open",
    ];
    let method = method.to_ascii_lowercase();
    STARTS.iter().any(|start| method.starts_with(start))
}

impl Session {
    pub(super) fn dotnet_path(&mut self, shell: &mut Shell, value: &Value) -> PathBuf {
        let text = self.word(shell, value);
        let location = std::mem::replace(&mut shell.scope.cwd, self.process_folder.clone());
        let path = shell.entry_path(&text);
        shell.scope.cwd = location;
        path
    }

    pub(super) fn static_property(&mut self, shell: &mut Shell, class: &str, name: &str) -> Value {
        match (class, name) {
            ("environment", "newline") => "\n".into(),
            ("environment", "currentdirectory") => Value::Text(to_text(&*self.process_folder)),
            ("string", "empty") => "".into(),
            ("io.path", "directoryseparatorchar") => "/".into(),
            // An enum's member is passed where its name would do.
            _ if class.starts_with("io.") || class.starts_with("text.") => name.into(),
            ("environment+specialfolder" | "environmentvariabletarget", _) => name.into(),
            _ => unknown_scalar(shell),
        }
    }

    pub(super) fn static_method(
        &mut self,
        shell: &mut Shell,
        class: &str,
        name: &str,
        arguments: &[Value],
    ) -> Outcome {
        let class = class.rsplit('.').next().unwrap_or(class);
        Ok(match (class, name, arguments) {
            (_, "new", _) => self.construct(shell, class, arguments)?,
            ("file" | "directory" | "filesystem" | "filesystemobject", _, [path, rest @ ..]) => {
                if path.text().is_empty() {
                    return Err(Thrown);
                }
                let path = self.dotnet_path(shell, path);
                self.on_file(shell, class, name, path, rest)?
            }
            ("directory", "getcurrentdirectory", []) => Value::Text(to_text(&*self.process_folder)),
            ("path", ..) => self.on_path(shell, name, arguments),
            ("environment", "getenvironmentvariable", [variable, ..]) => {
                self.variable(shell, &format!("$env:{}", variable.text()))
            }
            ("environment", "getenvironmentvariables", _) => self.environment(shell).into(),
            ("environment", "setenvironmentvariable", [variable, value, place @ ..]) => {
                let is_lasting = place
                    .iter()
                    .any(|it| !it.text().eq_ignore_ascii_case("process"));
                if is_lasting {
                    store_variable(shell, &variable.text(), &value.text());
                }
                self.set_variable(shell, &format!("$env:{}", variable.text()), value.clone())?;
                Value::Null
            }
            ("process", "start", [program, line @ ..]) => {
                self.start_with_line(shell, program, line);
                derived(shell, &[])
            }
            ("environment", "getfolderpath", [folder, ..]) => special_folder(shell, &folder.text()),
            ("string", "isnullorempty" | "isnullorwhitespace", [text]) => {
                let text = self.known(shell, text);
                truth_value(shell, text.map(|text| text.trim().is_empty()))
            }
            ("string", "join", [separator, items @ ..]) => {
                let items = Value::from(items.to_vec()).flattened();
                self.binary(shell, "-join", items.into(), separator.clone())?
            }
            ("string", "format", [template, items @ ..]) => self.format(shell, template, items),
            ("regex", "escape", [text]) => match self.known(shell, text) {
                Some(text) => Value::Text(regex_lite::escape(&text)),
                None => derived(shell, &[text]),
            },
            ("regex", "replace", [text, operands @ ..]) if operands.len() == 2 => {
                if text.is_null() {
                    return Err(Thrown);
                }
                self.replace_regex(shell, text, operands, Case::Matters)?
            }
            ("scriptblock", "create", [code]) => {
                let code = self.text(shell, code);
                self.compile(shell, &code)
                    .map(Value::Block)
                    .unwrap_or_default()
            }
            ("convert", "frombase64string", [encoded]) => {
                let bytes = self.known(shell, encoded).and_then(|encoded| {
                    base64::engine::general_purpose::STANDARD
                        .decode(encoded)
                        .ok()
                });
                match bytes {
                    // UTF-16 and UTF-8 differ by their zero bytes, as far as code goes.
                    Some(bytes) => Value::Text(crate::paths::bytes_text(&bytes).replace('\0', "")),
                    None => derived(shell, &[encoded]),
                }
            }
            ("math" | "guid" | "datetime" | "timespan", ..) => unknown_scalar(shell),
            _ => derived(shell, &[&arguments.to_vec().into()]),
        })
    }

    /// `class` is in lower case, without its namespace.
    pub(super) fn construct(
        &mut self,
        shell: &mut Shell,
        class: &str,
        arguments: &[Value],
    ) -> Outcome {
        Ok(match (class, arguments) {
            ("fileinfo" | "directoryinfo", [path]) => Value::File(self.dotnet_path(shell, path)),
            ("streamwriter", [path, rest @ ..]) => {
                let appends = rest.first() == Some(&Value::Bool(true));
                let path = self.dotnet_path(shell, path);
                let method = if appends { "appendtext" } else { "createtext" };
                self.on_file(shell, "file", method, path, &[])?
            }
            ("filestream", [path, rest @ ..]) => {
                let path = self.dotnet_path(shell, path);
                self.on_file(shell, "file", "open", path, rest)?
            }
            ("streamreader", [path, ..]) => {
                let path = self.dotnet_path(shell, path);
                self.on_file(shell, "file", "opentext", path, &[])?
            }
            ("webclient" | "filesystemobject", _) => Value::Type(class.into()),
            ("hashtable", []) => Value::Table(Vec::new().into()),
            (_, []) if class.contains("list") => Vec::new().into(),
            _ => derived(shell, &[&arguments.to_vec().into()]),
        })
    }

    /// A method of `Net.WebClient`.
    pub(super) fn download(&mut self, shell: &mut Shell, arguments: &[Value]) -> Value {
        let address = arguments.first().map(Value::text).unwrap_or_default();
        let content = shell.output_hole(Origin::Download(shell.display(&address)), "", None);
        let Some(file) = arguments.get(1) else {
            return Value::Text(content);
        };
        let path = self.dotnet_path(shell, file);
        shell.write(&path, &content, Manner::Overwrite);
        Value::Null
    }

    /// A method of `FileInfo` or `DirectoryInfo`.
    pub(super) fn file_method(
        &mut self,
        shell: &mut Shell,
        object: &Value,
        name: &str,
        arguments: &[Value],
    ) -> Outcome {
        let Value::File(path) = object.certain() else {
            return Ok(Value::Null);
        };
        let name = match name {
            "tostring" => return Ok(Value::Text(to_text(path))),
            "moveto" | "copyto" if object.is_maybe() => return Ok(Value::Null),
            name => name.strip_suffix("to").unwrap_or(name),
        };
        let is_folder = shell.files.is_folder(path) || !shell.is_visible(path);
        let class = if is_folder { "directoryinfo" } else { "file" };
        self.on_file(shell, class, name, path.clone(), arguments)
    }

    fn on_file(
        &mut self,
        shell: &mut Shell,
        class: &str,
        name: &str,
        entry: PathBuf,
        arguments: &[Value],
    ) -> Outcome {
        let path = shell.resolve(&entry, true);
        let is_folder = shell.files.is_folder(&path);
        let is_missing = shell.is_surely_absent(&entry);
        let is_true = |index: usize| {
            arguments
                .get(index)
                .is_some_and(|it| *it != Value::Bool(false))
        };
        let mode = arguments.first().map(Value::text).unwrap_or_default();
        let (text, manner) = match (name, arguments) {
            ("exists", _) if !shell.is_visible(&path) => return Ok(unknown_scalar(shell)),
            ("exists", _) => {
                let exists = shell.files.kind(&path).is_some();
                return Ok(Value::Bool(exists && is_folder == (class != "file")));
            }
            ("createdirectory", _) => {
                shell.make_folder(&path);
                return Ok(Value::File(path));
            }
            ("delete" | "deletefile" | "deletedirectory" | "deletefolder", _) => {
                let is_recycled = arguments.iter().any(|it| it.text().contains("RecycleBin"));
                let takes_all = class != "file"
                    && (is_true(0) || name == "deletefolder" || shell.files.is_empty(&path));
                if shell.files.is_folder(&entry) && !takes_all {
                    return Err(Thrown);
                } else if !is_recycled {
                    shell.delete(&entry);
                }
                return Ok(Value::Null);
            }
            ("move" | "copy" | "replace", [to, ..]) => {
                let to = self.dotnet_path(shell, to);
                let is_taken = shell.files.kind(&to).is_some() && to != entry;
                if is_missing
                    || shell.cannot_hold(&to)
                    || (is_taken && !is_true(1) && name != "replace")
                {
                    return Err(Thrown);
                }
                let how = if name == "copy" {
                    Transfer::Copy
                } else {
                    Transfer::Move
                };
                shell.transfer(&entry, &to, how);
                return Ok(Value::Null);
            }
            ("readalltext" | "readallbytes" | "readalllines" | "readlines" | "opentext", _) => {
                if is_missing || is_folder {
                    return Err(Thrown);
                }
                let content = shell.read(&path);
                return Ok(match name.ends_with("lines") {
                    true => Value::Lines(content),
                    false => Value::Text(content),
                });
            }
            _ if name.starts_with("enumerate")
                || name.starts_with("getfile")
                || name == "getdirectories" =>
            {
                let listing = Listing {
                    filter: arguments.first().map(Value::text),
                    is_recursive: arguments
                        .get(1)
                        .is_some_and(|option| !option.text().to_lowercase().starts_with("top")),
                    takes_files: !name.ends_with("directories"),
                    takes_folders: !name.ends_with("files"),
                    takes_hidden: true,
                    ..Listing::default()
                };
                let items = self.list_folder(shell, &path, &listing).into_iter();
                let name_only = |item: Value| match class {
                    "directory" => item.as_sure(Value::Text(item.text())),
                    _ => item,
                };
                return Ok(items.map(name_only).collect::<Vec<_>>().into());
            }
            ("writealltext" | "writeallbytes", [text, ..]) => {
                (self.text(shell, text), Manner::Overwrite)
            }
            ("writealllines", [lines, ..]) => {
                (as_lines(&lines.clone().into_items()), Manner::Overwrite)
            }
            ("appendalltext", [text, ..]) => (self.text(shell, text), Manner::Append),
            ("appendalllines", [lines, ..]) => {
                (as_lines(&lines.clone().into_items()), Manner::Append)
            }
            ("appendtext", _) => (shell.unknown("what the script writes"), Manner::Append),
            ("open", _) if !["create", "truncate"].contains(&&*mode.to_lowercase()) => {
                return Ok(derived(shell, &[]));
            }
            ("create", _) if class == "directoryinfo" => return Ok(Value::Null),
            ("create" | "createtext" | "openwrite" | "open", _) => {
                (shell.unknown("what the script writes"), Manner::Overwrite)
            }
            _ => return Ok(unknown_scalar(shell)),
        };
        if shell.files.kind(&path) == Some(FileKind::Folder)
            || !shell.write_file(&path, &text, manner)
        {
            return Err(Thrown);
        }
        Ok(match name.contains("all") {
            true => Value::Null,
            false => derived(shell, &[]),
        })
    }

    fn on_path(&mut self, shell: &mut Shell, name: &str, arguments: &[Value]) -> Value {
        let words: Vec<String> = arguments.iter().map(|it| self.word(shell, it)).collect();
        Value::Text(match (name, words.as_slice()) {
            ("combine" | "join", [first, rest @ ..]) => {
                rest.iter().fold(first.clone(), |path, part| {
                    // `Combine` starts afresh at a part that has a root.
                    let is_rooted = part.starts_with(['/', '\\']) || part.get(1..2) == Some(":");
                    match is_rooted && name == "combine" {
                        true => part.clone(),
                        false => joined_path(&path, part),
                    }
                })
            }
            ("getfullpath", [_]) => to_text(self.dotnet_path(shell, &arguments[0])),
            ("gettemppath", []) => shell.windows_variable("TEMP").unwrap_or_default() + "/",
            ("gettempfilename", []) => self.temporary_file(shell),
            ("getrandomfilename", []) => return unknown_scalar(shell),
            ("getfilename", [path]) => leaf(path).into(),
            ("getdirectoryname", [path]) => parent(path).into(),
            ("getextension", [path]) => leaf(path)[extension_start(leaf(path))..].into(),
            ("getfilenamewithoutextension", [path]) => {
                leaf(path)[..extension_start(leaf(path))].into()
            }
            ("changeextension", [path, new]) => {
                let old = leaf(path).len() - extension_start(leaf(path));
                let stem = path.get(..path.len() - old).unwrap_or(path);
                format!("{stem}.{}", new.trim_start_matches('.'))
            }
            _ => return derived(shell, &[]),
        })
    }
}

fn special_folder(shell: &mut Shell, name: &str) -> Value {
    let (variable, below) = match &*name.to_lowercase() {
        "userprofile" => ("USERPROFILE", ""),
        "desktop" | "desktopdirectory" => ("USERPROFILE", "/Desktop"),
        "mydocuments" | "personal" => ("USERPROFILE", "/Documents"),
        "applicationdata" => ("APPDATA", ""),
        "localapplicationdata" => ("LOCALAPPDATA", ""),
        "programfiles" => ("ProgramFiles", ""),
        "windows" => ("SystemRoot", ""),
        _ => return derived(shell, &[]),
    };
    Value::Text(shell.windows_variable(variable).unwrap_or_default() + below)
}
