//! How each client is started, and what its model calls its tools.

use serde_json::json;

use super::ToolCall;

pub struct Client {
    pub host: &'static str,
    /// From the folder that the clients are installed in.
    pub program: &'static str,
    /// They approve every tool ahead of time, so that only the hook can stop one.
    pub arguments: &'static [&'static str],
    pub environment: &'static [(&'static str, &'static str)],
    /// Settings, by their path from home.
    pub files: &'static [(&'static str, &'static str)],
    pub shell: fn(command: &str) -> ToolCall,
    /// Creates a file of one line.
    pub write: fn(path: &str, line: &str) -> ToolCall,
    /// It panics for a client that has no subagents.
    pub spawn: fn(prompt: &str) -> ToolCall,
}

pub static CLAUDE: Client = Client {
    host: "claude",
    program: "claude/node_modules/@anthropic-ai/claude-code-linux-x64/claude",
    arguments: &[
        "-p",
        "$PROMPT",
        "--permission-mode",
        "default",
        "--allowedTools",
        "Bash,Write,Edit,Read,Grep,Glob,Agent",
    ],
    environment: &[
        ("ANTHROPIC_BASE_URL", "http://127.0.0.1:8080"),
        ("ANTHROPIC_API_KEY", "mock-key"),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    ],
    files: &[],
    shell: |command| ToolCall::new("Bash", json!({"command": command})),
    write: |path, line| ToolCall::new("Write", json!({"file_path": path, "content": line})),
    spawn: |prompt| {
        let task = json!({
            "description": "Tidy up", "prompt": prompt, "subagent_type": "general-purpose", "run_in_background": false,
        });
        ToolCall::new("Agent", task)
    },
};

pub static CODEX: Client = Client {
    host: "codex",
    program: "codex/node_modules/.bin/codex",
    arguments: &["exec", "-s", "danger-full-access", "$PROMPT"],
    environment: &[("MOCK_API_KEY", "mock-key")],
    files: &[(
        ".codex/config.toml",
        r#"model = "gpt-5.5"
model_provider = "mock"

[model_providers.mock]
name = "mock"
base_url = "http://127.0.0.1:8080/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
"#,
    )],
    shell: |command| {
        ToolCall::new(
            "exec_command",
            json!({"cmd": command, "yield_time_ms": 30_000}),
        )
    },
    write: |path, line| {
        ToolCall::new(
            "apply_patch",
            format!("*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\n").into(),
        )
    },
    spawn: |prompt| ToolCall::new("multi_agent_v1.spawn_agent", json!({"message": prompt})),
};

pub static GEMINI: Client = Client {
    host: "gemini",
    program: "gemini/node_modules/.bin/gemini",
    arguments: &[
        "-m",
        "gemini-2.5-flash",
        "--approval-mode",
        "yolo",
        "-p",
        "$PROMPT",
    ],
    environment: &[
        ("GEMINI_API_KEY", "mock-key"),
        ("GOOGLE_GEMINI_BASE_URL", "http://127.0.0.1:8080"),
        ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
    ],
    files: &[(
        ".gemini/settings.json",
        r#"{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}}"#,
    )],
    shell: |command| ToolCall::new("run_shell_command", json!({"command": command})),
    write: |path, line| ToolCall::new("write_file", json!({"file_path": path, "content": line})),
    spawn: |prompt| {
        ToolCall::new(
            "invoke_agent",
            json!({"agent_name": "generalist", "prompt": prompt}),
        )
    },
};

pub static COPILOT: Client = Client {
    host: "copilot",
    program: "copilot/node_modules/.bin/copilot",
    arguments: &["-p", "$PROMPT", "--allow-all-tools"],
    environment: &[
        ("COPILOT_OFFLINE", "true"),
        ("COPILOT_PROVIDER_BASE_URL", "http://127.0.0.1:8080/v1"),
        ("COPILOT_PROVIDER_API_KEY", "mock-key"),
        ("COPILOT_MODEL", "mock-model"),
    ],
    files: &[],
    shell: |command| ToolCall::new("bash", json!({"command": command, "description": "Run it"})),
    write: |path, line| ToolCall::new("create", json!({"path": path, "file_text": line})),
    spawn: |prompt| {
        let task = json!({
            "description": "Tidy up", "prompt": prompt, "agent_type": "general-purpose", "name": "tidy", "mode": "sync",
        });
        ToolCall::new("task", task)
    },
};

pub static OPENCODE: Client = Client {
    host: "opencode",
    program: "opencode/node_modules/opencode-linux-x64/bin/opencode",
    arguments: &["run", "$PROMPT"],
    environment: &[
        ("npm_config_offline", "true"),
        ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
        ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
        ("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"),
        ("OPENCODE_DISABLE_LSP_DOWNLOAD", "1"),
    ],
    files: &[(
        ".config/opencode/opencode.json",
        r#"{"model": "mock/mock-model", "provider": {"mock": {
  "npm": "@ai-sdk/openai-compatible", "models": {"mock-model": {}},
  "options": {"baseURL": "http://127.0.0.1:8080/v1", "apiKey": "mock-key"}
}}}"#,
    )],
    shell: |command| ToolCall::new("bash", json!({"command": command})),
    write: |path, line| ToolCall::new("write", json!({"filePath": path, "content": line})),
    spawn: |prompt| {
        ToolCall::new(
            "task",
            json!({"description": "Tidy up", "prompt": prompt, "subagent_type": "general"}),
        )
    },
};

pub static OPENCODE_2: Client = Client {
    program: "opencode2/node_modules/@opencode/cli-linux-x64/bin/opencode",
    arguments: &["run", "--standalone", "--auto", "$PROMPT"],
    shell: |command| ToolCall::new("shell", json!({"command": command})),
    write: |path, line| ToolCall::new("write", json!({"path": path, "content": line})),
    spawn: |prompt| {
        ToolCall::new(
            "subagent",
            json!({"description": "Tidy up", "prompt": prompt, "agent": "general"}),
        )
    },
    ..OPENCODE
};

pub static HERMES: Client = Client {
    host: "hermes",
    program: "tools/bin/hermes",
    arguments: &[
        "chat",
        "-q",
        "$PROMPT",
        "-t",
        "terminal,file,delegation",
        "--yolo",
    ],
    environment: &[],
    files: &[(
        ".hermes/config.yaml",
        "model:
  provider: custom
  default: mock-model
  base_url: http://127.0.0.1:8080/v1
  api_key: mock-key
  context_length: 128000
",
    )],
    shell: |command| ToolCall::new("terminal", json!({"command": command})),
    write: |path, line| ToolCall::new("write_file", json!({"path": path, "content": line})),
    spawn: |prompt| ToolCall::new("delegate_task", json!({"goal": prompt})),
};

pub static OPENCLAW: Client = Client {
    host: "openclaw",
    program: "openclaw/node_modules/.bin/openclaw",
    arguments: &["agent", "--agent", "main", "--message", "$PROMPT"],
    // Only its gateway can run a subagent.
    environment: &[
        ("SERVER", "gateway run --port 18789"),
        ("SERVER_PORT", "18789"),
    ],
    files: &[(
        ".openclaw/openclaw.json",
        r#"{
  gateway: {mode: "local", bind: "loopback", auth: {mode: "token", token: "mock-token"}},
  agents: {defaults: {model: {primary: "mock/mock-model"}, cwd: "$PROJECT", skipBootstrap: true}},
  models: {providers: {mock: {
    baseUrl: "http://127.0.0.1:8080/v1", apiKey: "mock-key", api: "openai-completions",
    models: [{id: "mock-model", name: "Mock"}],
  }}},
}"#,
    )],
    shell: |command| ToolCall::new("exec", json!({"command": command, "yieldMs": 60_000})),
    write: |path, line| ToolCall::new("write", json!({"path": path, "content": line})),
    spawn: |prompt| {
        ToolCall::new(
            "tool_call",
            json!({"id": "sessions_spawn", "args": {"task": prompt}}),
        )
    },
};

/// The backend of Hermes's TUI and desktop app, which takes its prompts as JSON-RPC on standard input.
pub static HERMES_TUI: Client = Client {
    program: "tools/bin/python",
    arguments: &["-c", include_str!("hermes_tui.py"), "$PROMPT"],
    environment: &[
        ("HERMES_YOLO_MODE", "1"),
        ("HERMES_TUI_TOOLSETS", "terminal,file,delegation"),
    ],
    ..HERMES
};

pub static KILO: Client = Client {
    host: "kilo",
    program: "kilo/node_modules/@kilocode/cli-linux-x64/bin/kilo",
    arguments: &["run", "--auto", "$PROMPT"],
    environment: &[
        ("npm_config_offline", "true"),
        ("KILO_DISABLE_MODELS_FETCH", "1"),
        ("KILO_DISABLE_AUTOUPDATE", "1"),
        ("KILO_DISABLE_DEFAULT_PLUGINS", "1"),
        ("KILO_DISABLE_LSP_DOWNLOAD", "1"),
    ],
    files: &[(".config/kilo/kilo.json", OPENCODE.files[0].1)],
    ..OPENCODE
};

pub static PI: Client = Client {
    host: "pi",
    program: "pi/node_modules/.bin/pi",
    arguments: &[
        "--provider",
        "mock",
        "--model",
        "mock-model",
        "-p",
        "$PROMPT",
    ],
    environment: &[("PI_OFFLINE", "1")],
    files: &[(
        ".pi/agent/models.json",
        r#"{"providers": {"mock": {
  "baseUrl": "http://127.0.0.1:8080/v1", "api": "openai-completions", "apiKey": "mock-key",
  "models": [{"id": "mock-model"}]
}}}"#,
    )],
    shell: |command| ToolCall::new("bash", json!({"command": command})),
    write: |path, line| ToolCall::new("write", json!({"path": path, "content": line})),
    spawn: |_| panic!("Pi has no subagents"),
};

pub static CLINE: Client = Client {
    host: "cline",
    program: "cline/node_modules/@cline/cli-linux-x64/bin/cline",
    // It takes a prompt of one word for a command.
    arguments: &["Do this: $PROMPT"],
    environment: &[],
    files: &[(
        ".cline/data/settings/providers.json",
        r#"{"version": 1, "lastUsedProvider": "openai-compatible", "providers": {"openai-compatible": {
  "updatedAt": "2027-01-01T00:00:00.000Z", "tokenSource": "manual",
  "settings": {
    "provider": "openai-compatible", "apiKey": "mock-key", "model": "mock-model", "baseUrl": "http://127.0.0.1:8080/v1"
  }
}}}"#,
    )],
    shell: |command| ToolCall::new("run_commands", json!({"commands": [command]})),
    write: |path, line| ToolCall::new("editor", json!({"path": path, "new_text": line})),
    spawn: |_| panic!("Cline's unattended runs have no subagents"),
};

pub static QWEN: Client = Client {
    host: "qwen",
    program: "qwen/node_modules/.bin/qwen",
    arguments: &[
        "--auth-type",
        "openai",
        "--approval-mode",
        "yolo",
        "-p",
        "$PROMPT",
    ],
    environment: &[
        ("OPENAI_API_KEY", "mock-key"),
        ("OPENAI_BASE_URL", "http://127.0.0.1:8080/v1"),
        ("OPENAI_MODEL", "mock-model"),
    ],
    files: &[(
        ".qwen/settings.json",
        r#"{"memory": {"enableManagedAutoMemory": false}, "privacy": {"usageStatisticsEnabled": false}}"#,
    )],
    spawn: |prompt| {
        let task =
            json!({"description": "Tidy up", "prompt": prompt, "subagent_type": "general-purpose"});
        ToolCall::new("tool_call", json!({"name": "agent", "arguments": task}))
    },
    ..GEMINI
};

pub static DROID: Client = Client {
    host: "droid",
    program: "droid/node_modules/@factory/cli-linux-x64/bin/droid",
    arguments: &[
        "exec",
        "--skip-permissions-unsafe",
        "-m",
        "custom:mock-model",
        "$PROMPT",
    ],
    environment: &[("FACTORY_AIRGAP_ENABLED", "true")],
    files: &[(
        ".factory/settings.json",
        r#"{"customModels": [{
  "model": "mock-model", "id": "custom:mock-model", "provider": "generic-chat-completion-api",
  "baseUrl": "http://127.0.0.1:8080/v1", "apiKey": "mock-key"
}]}"#,
    )],
    shell: |command| {
        ToolCall::new(
            "Execute",
            json!({"command": command, "summary": "Run it", "riskLevelReason": "A test", "riskLevel": "low"}),
        )
    },
    write: |path, line| ToolCall::new("Create", json!({"file_path": path, "content": line})),
    spawn: |prompt| {
        ToolCall::new(
            "Task",
            json!({"description": "Tidy up", "prompt": prompt, "subagent_type": "worker"}),
        )
    },
};
