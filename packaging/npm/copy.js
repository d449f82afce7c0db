// Copies this platform's programs out of npm's folders, and records how to update them.

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { name, version } = require("./package.json");

// The daemon restarts when `headsup` changes, so that goes last.
const PROGRAMS = ["headsup-hook", "headsup-statusline", "headsup-notifier", "headsup"];
const FOR_WSL = ["headsup-notifier.exe"];
const [launcher, folder] = process.argv.slice(1);
const record = path.join(folder, ".headsup-npm");
const platformPackage = `${name}-${process.platform}-${process.arch}`;
const npxFolder = __dirname.match(/^.*\/_npx\/[0-9a-f]+(?=\/node_modules\/)/)?.[0];

/** What `headsup update` runs. For another package manager it tells the user to. */
function updateCommands() {
  const latest = `${name}@latest`;
  if (npxFolder) return [["npx", "--yes", "--prefer-online", latest, "--version"]];
  const globalFolder = `/lib/node_modules/${name}`;
  if (!__dirname.endsWith(globalFolder)) return [];
  const prefix = __dirname.slice(0, -globalFolder.length);
  return [
    ["npm", "install", "--global", "--prefer-online", "--prefix", prefix, latest],
    [path.join(prefix, "bin/headsup"), "--version"],
  ];
}

function copyPrograms() {
  const source = path.dirname(require.resolve(`${platformPackage}/package.json`));
  const programs = [...FOR_WSL.filter((it) => fs.existsSync(path.join(source, it))), ...PROGRAMS];
  fs.mkdirSync(folder, { recursive: true });
  const staging = fs.mkdtempSync(path.join(folder, ".staged-"));
  try {
    for (const it of programs) fs.copyFileSync(path.join(source, it), path.join(staging, it));
    execFileSync(path.join(staging, "headsup"), ["--version"]);
    for (const it of programs) fs.renameSync(path.join(staging, it), path.join(folder, it));
  } finally {
    fs.rmSync(staging, { recursive: true });
  }
}

/** The version and the launcher that made the copy, if all of it is still there. */
function makerOfCopy() {
  const isWhole = [...PROGRAMS, ".headsup-npm"].every((it) => fs.existsSync(path.join(folder, it)));
  const text = isWhole ? fs.readFileSync(record, "utf8") : "";
  return text.match(/"madeBy":"(\S+) ([^"]*)"/)?.slice(1) ?? [];
}

try {
  const [copied = "", copiedBy] = makerOfCopy();
  // Each Node of nvm has a package of its own, and an old one must not undo another's upgrade.
  const isNewer = copied.localeCompare(version, "en", { numeric: true }) > 0;
  if (isNewer && copiedBy !== launcher) process.exit(0);
  if (copied !== version) copyPrograms();
  const madeBy = `${version} ${launcher}`;
  fs.writeFileSync(record, JSON.stringify({ madeBy, update: updateCommands() }));
} catch (error) {
  const cause = String(error).split("\n")[0];
  console.error(`headsup: cannot use ${platformPackage} ${version}: ${cause}`);
  console.error(`Install ${name} again, with its optional dependencies.`);
  // npx would go on using what it has of a broken download.
  if (npxFolder) fs.rmSync(npxFolder, { recursive: true, force: true });
  process.exit(1);
}
