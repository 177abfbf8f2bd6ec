/** Another window, as a process: `node writer.js DIR summarize|send [NAME]`. */
import { once } from 'node:events';
import { history, openWindow, user } from './host';

async function main([dir, task, name]: string[]) {
  const window = openWindow(dir);
  await window.chats.loadRecent();
  if (task === 'send') {
    for (let n = 0; n < 20; n++) await window.send([...history(25 + n), user(name)]);
    return;
  }
  await window.session().summarize(async () => {
    // With a name, it waits in the middle of its summary until its input ends.
    if (name) {
      console.log('summarizing');
      await once(process.stdin.resume(), 'end');
    }
    return { text: `The gist${name ? ` by ${name}` : ''}.` };
  }, '');
}

main(process.argv.slice(2)).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
