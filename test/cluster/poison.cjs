// This is preloaded into a worker. It kills the process, like a crash in native code, as soon as it requests /poison.
const { Socket } = require("node:net");

const { write } = Socket.prototype;
Socket.prototype.write = function (data, ...rest) {
  if (String(data).startsWith("GET /poison ")) process.kill(process.pid, "SIGKILL");
  return write.call(this, data, ...rest);
};
