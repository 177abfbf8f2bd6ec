// Takes the place of @vscode/spdlog in code-server. The real one needs a compiler, and without it every log is empty.
const { appendFileSync, mkdirSync } = require('node:fs');
const { dirname } = require('node:path');

const LEVELS = { trace: 'trace', debug: 'debug', info: 'info', warn: 'warning', error: 'error' };
const ignore = () => {};

exports.setFlushOn = ignore;

exports.createAsyncRotatingLogger = async (_name, file) => {
  mkdirSync(dirname(file), { recursive: true });
  let formatted = true;
  const writer = (level) => (message) => {
    const time = new Date().toISOString().replace('T', ' ').replace('Z', '');
    appendFileSync(file, formatted ? `${time} [${level}] ${message}\n` : message);
  };
  return {
    ...Object.fromEntries(Object.entries(LEVELS).map(([method, level]) => [method, writer(level)])),
    clearFormatters() {
      formatted = false;
    },
    setPattern: ignore,
    setLevel: ignore,
    flush: ignore,
    drop: ignore,
  };
};
