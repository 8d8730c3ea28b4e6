// How to start each agent against the scripted model, with its own prompts, telemetry and updates off.

export const AGENTS = {
  claude: {
    start: (url) => ({
      args: [
        "-p",
        "go",
        "--permission-mode",
        "default",
        "--allowedTools",
        "Bash,Read,Write,Edit,Grep",
      ],
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: "mock",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      },
    }),
    shell: (command) => ({ tool: "Bash", input: { command } }),
    read: (file_path) => ({ tool: "Read", input: { file_path } }),
    write: (file_path, content) => ({ tool: "Write", input: { file_path, content } }),
  },
  codex: {
    start: (url) => ({
      // The hook is our own, and `codex exec` has no screen on which to trust it.
      args: ["exec", "--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust", "go"],
      files: {
        ".codex/config.toml": `model = "gpt-5.5"
          model_provider = "mock"
          check_for_update_on_startup = false
          analytics.enabled = false
          features.plugins = false
          model_providers.mock = { name = "mock", base_url = "${url}/v1", wire_api = "responses" }`,
      },
    }),
    shell: (cmd) => ({ tool: "exec_command", input: { cmd } }),
    write: (path, content) => ({
      tool: "apply_patch",
      input: `*** Begin Patch\n*** Add File: ${path}\n+${content}\n*** End Patch\n`,
    }),
  },
  gemini: {
    start: (url) => ({
      args: ["--yolo", "--model", "gemini-2.5-flash", "-p", "go"],
      env: {
        GOOGLE_GEMINI_BASE_URL: url,
        GEMINI_API_KEY: "mock",
        GEMINI_CLI_TRUST_WORKSPACE: "true",
      },
      files: {
        ".gemini/settings.json": JSON.stringify({
          general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
          privacy: { usageStatisticsEnabled: false },
          security: { auth: { selectedType: "gemini-api-key" } },
        }),
      },
    }),
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
    read: (file_path) => ({ tool: "read_file", input: { file_path } }),
    write: (file_path, content) => ({ tool: "write_file", input: { file_path, content } }),
  },
  copilot: {
    start: (url) => ({
      args: ["--allow-all-tools", "-p", "go"],
      env: {
        COPILOT_OFFLINE: "true",
        COPILOT_PROVIDER_TYPE: "anthropic",
        COPILOT_PROVIDER_BASE_URL: url,
        COPILOT_PROVIDER_API_KEY: "mock",
        COPILOT_MODEL: "claude-sonnet-4.5",
      },
    }),
    shell: (command) => ({ tool: "bash", input: { command, description: "test" } }),
    read: (path) => ({ tool: "view", input: { path } }),
    write: (path, file_text) => ({ tool: "create", input: { path, file_text } }),
  },
  opencode: {
    start: (url) => ({
      args: ["run", "--model", "mock/mock", "go"],
      env: {
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        OPENCODE_DISABLE_MODELS_FETCH: "1",
        OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
        OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
        npm_config_offline: "true",
      },
      files: {
        ".config/opencode/opencode.json": JSON.stringify({
          share: "disabled",
          permission: "allow",
          provider: {
            mock: {
              npm: "@ai-sdk/anthropic",
              options: { baseURL: `${url}/v1`, apiKey: "mock" },
              models: { mock: {} },
            },
          },
        }),
      },
    }),
    shell: (command) => ({ tool: "bash", input: { command, description: "test" } }),
    read: (filePath) => ({ tool: "read", input: { filePath } }),
    write: (filePath, content) => ({ tool: "write", input: { filePath, content } }),
  },
};

AGENTS.opencode2 = {
  host: "opencode",
  start: (url) => {
    const start = AGENTS.opencode.start(url);
    // Without this, it leaves a background service running.
    return { ...start, args: [...start.args, "--standalone"] };
  },
  shell: (command) => ({ tool: "shell", input: { command } }),
  read: (path) => ({ tool: "read", input: { path } }),
  write: (path, content) => ({ tool: "write", input: { path, content } }),
};
