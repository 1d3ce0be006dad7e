/** The milliseconds since the process began. The first use of `performance` would load a dozen modules of Node. */
export const uptimeMs = (): number => 1000 * process.uptime();
