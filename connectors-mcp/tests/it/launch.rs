//! Telling Claude Code and Claude Desktop how to start a program.

use std::fs;
use std::path::{Path, PathBuf};

use connectors_mcp::{DesktopUpdate, Launch};
use serde_json::{Value, json};
use tempfile::TempDir;

fn launch() -> Launch {
    Launch::new("app", r"C:\My Apps\app.exe", ["mcp", "é \"x\""]).unwrap()
}

fn entry() -> Value {
    json!({"command": r"C:\My Apps\app.exe", "args": ["mcp", "é \"x\""]})
}

fn saved(content: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("claude_desktop_config.json");
    fs::write(&file, content).unwrap();
    (folder, file)
}

fn read(file: &Path) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

#[test]
fn the_command_names_the_running_program_or_is_absent() {
    let command = Launch::current("app", ["mcp"]).unwrap().unwrap().claude_code_command().unwrap();
    assert!(command.starts_with("claude mcp add --transport stdio --scope user app -- "));
    assert!(command.contains(std::env::current_exe().unwrap().to_str().unwrap()));
    for changed in ["${HOME}", "a\nb", "\u{1b}[2J"] {
        assert_eq!(Launch::new("app", "app", [changed]).unwrap().claude_code_command(), None);
    }
    for name in ["", "--help", "a b", "a;b"] {
        assert!(Launch::new(name, "app", ["mcp"]).is_err(), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn a_shell_reads_each_word_of_the_command_as_it_was_given() {
    let pieces =
        ["", "a", " ", "'", "\"", "\\", "$x", "$(true)", "`true`", "*", "~", "#", ";", "é"];
    let words: Vec<_> = pieces.iter().flat_map(|a| pieces.map(|b| format!("{a}{b}"))).collect();
    let command = Launch::new("app", "/My Apps/app", &words).unwrap().claude_code_command();
    let script = format!("claude() {{ shift 8; printf '%s\\n' \"$@\"; }}; {}", command.unwrap());
    let output = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
    let expected = format!("/My Apps/app\n{}\n", words.join("\n"));
    assert_eq!(String::from_utf8(output.stdout).unwrap(), expected);
}

#[test]
fn the_entry_joins_files_as_people_save_them_after_a_copy_is_made() {
    let other = json!({"command": "café", "env": {"KEY": "kept"}});
    let plain = format!("{:#}", json!({"theme": "dark", "mcpServers": {"other": other}}));
    let utf16 = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let repeated = plain.replacen('{', r#"{"mcpServers": {},"#, 1);
    let texts = [format!("\u{feff}{plain}"), plain.replace('\n', "\r\n"), repeated, plain];
    for content in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let (folder, file) = saved(&content);
        let DesktopUpdate::Changed(copy) = launch().add_to_claude_desktop(&file).unwrap() else {
            panic!("expected a copy");
        };
        assert_eq!(fs::read(copy).unwrap(), content);
        let servers = json!({"other": other, "app": entry()});
        assert_eq!(read(&file), json!({"theme": "dark", "mcpServers": servers}));
        assert_eq!(launch().add_to_claude_desktop(&file).unwrap(), DesktopUpdate::Unchanged);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}

#[test]
fn a_missing_or_empty_file_is_started() {
    for content in ["", " \n", "{}", r#"{"mcpServers": null}"#] {
        let (folder, file) = saved(content);
        let missing = folder.path().join("Claude/config.json");
        assert_eq!(launch().add_to_claude_desktop(&missing).unwrap(), DesktopUpdate::Created);
        launch().add_to_claude_desktop(&file).unwrap();
        let expected = json!({"mcpServers": {"app": entry()}});
        assert_eq!([read(&file), read(&missing)], [expected.clone(), expected]);
    }
}

#[test]
fn all_but_the_command_stays_as_it_was_written() {
    let text = r#"{"z": 1.10, /* mine */ "mcpServers": {"app": {"env": {}, "command": "old", "args": []},}}"#;
    let (_folder, file) = saved(text);
    Launch::new("app", "new", ["mcp"]).unwrap().add_to_claude_desktop(&file).unwrap();
    let expected = text.replace("old", "new").replace("[]", r#"["mcp"]"#);
    assert_eq!(fs::read_to_string(file).unwrap(), expected);
}

#[test]
fn a_file_that_is_not_understood_is_left_alone() {
    let cases: [(&[u8], _); 5] = [
        (b"{\n\"mcpServers\": {", "line 2"),
        (br#"{"path": "C:\Users"}"#, "not valid JSON"),
        (br#"{"mcpServers": ["a"]}"#, "`mcpServers` is not a JSON object"),
        (b"[]", "not a JSON object"),
        (b"{\"name\": \"caf\xe9\"}", "UTF-8"),
    ];
    for (content, reason) in cases {
        let (folder, file) = saved(content);
        let error = launch().add_to_claude_desktop(&file).unwrap_err();
        assert!(error.message().contains(reason), "{error}");
        assert_eq!(fs::read(file).unwrap(), content);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[cfg(unix)]
#[test]
fn a_link_and_its_files_mode_are_kept_and_the_copy_is_private() {
    use std::os::unix::fs::{PermissionsExt as _, symlink};

    let (folder, file) = saved("{}");
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    let link = folder.path().join("link.json");
    symlink(&file, &link).unwrap();
    let DesktopUpdate::Changed(copy) = launch().add_to_claude_desktop(&link).unwrap() else {
        panic!("expected a copy");
    };
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((link.is_symlink(), mode(&file), mode(&copy)), (true, 0o640, 0o600));
    assert_eq!(read(&file)["mcpServers"]["app"], entry());
}
