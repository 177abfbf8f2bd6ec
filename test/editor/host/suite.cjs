// Runs inside the extension host, on desktop VS Code or code-server, which calls `run`.
const assert = require('node:assert/strict');
const { setTimeout: delay } = require('node:timers/promises');
const vscode = require('vscode');
const { publisher, name } = require('../../../package.json');

const PATIENCE_MS = 30_000;

const manometer = vscode.extensions.getExtension(`${publisher}.${name}`);
const { contributes, enabledApiProposals } = manometer.packageJSON;

const tests = {
  async 'it activates'() {
    await manometer.activate();
    assert.ok(manometer.isActive);
  },

  'it asks for no proposed API, and this host would refuse it'() {
    assert.deepEqual(enabledApiProposals ?? [], []);
    assert.throws(() => vscode.workspace.registerTimelineProvider('file', {}), /CANNOT use API proposal/);
  },

  async 'every contributed command is registered'() {
    const registered = await vscode.commands.getCommands();
    const missing = contributes.commands.map(({ command }) => command).filter((id) => !registered.includes(id));
    assert.deepEqual(missing, []);
  },

  async 'every contributed tool says that it needs a chat when it is called outside one'() {
    for (const { name: tool, inputSchema } of contributes.languageModelTools) {
      const input = Object.fromEntries((inputSchema.required ?? []).map((key) => [key, 'unknown']));
      const said = await vscode.lm.invokeTool(tool, { input }).then(({ content }) => content[0].value, String);
      assert.match(said, /a (local|managed) chat/);
    }
  },

  async 'it offers no model until the user manages one'() {
    assert.deepEqual(await vscode.lm.selectChatModels({ vendor: 'manometer' }), []);
  },

  async 'the panel opens once, however often it is asked for'() {
    const panels = () =>
      vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(({ input }) => /manometer/.test(input?.viewType));
    await vscode.commands.executeCommand('manometer.showPanel');
    await vscode.commands.executeCommand('manometer.showPanel');
    while (panels().length === 0) await new Promise((resolve) => vscode.window.tabGroups.onDidChangeTabs(resolve));
    assert.equal(panels().length, 1);
  },
};

exports.run = async () => {
  const failures = [];
  for (const [title, test] of Object.entries(tests)) {
    try {
      await Promise.race([test(), delay(PATIENCE_MS).then(() => assert.fail('It did not finish.'))]);
    } catch (error) {
      failures.push(`Failed: ${title}\n${error.message}`);
    }
  }
  if (failures.length > 0) throw new Error(failures.join('\n\n'));
};
