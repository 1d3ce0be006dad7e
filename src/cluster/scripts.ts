import { BUCKETS } from "./protocol.js";

// Every step of the protocol is one Lua script on one partition, so it is atomic. A script whose reply was lost can
// safely be sent again. Scripts see hostnames, but no URL: tasks, results, cookies and files are sealed with the
// crawl's key, and named by a digest. These are the keys of a partition, after its prefix:
//   (none)       hash: settings, flags and counters. Without it the crawl has ended, and scripts write nothing
//   :seen:N      sets of the fingerprints of all URLs that were admitted
//   :queue       stream of tasks, read by the group "workers". A pending entry is a lease
//   :open        hash: each host's number of tasks in the stream, kept small so that no host blocks another
//   :later:HOST  list of the host's other tasks
//   :results     stream of batches of results, trimmed once the collector has committed them
//   :alone       set of the entry ids of tasks that are running in isolation
//   :gates       hash: the state of each host's gate. :gaps holds a copy of its gap between requests
//   :robots      hash: each origin's robots.txt, or the lock of the worker that is fetching it
//   :cookies     hash of cookies. :cookie-order sorts them by the time of their last change
//   :shared      hash, in partition 0 only: the crawl's spec, its resolved start URLs, the workers' state, and the
//                crawl's key as it was granted to each worker
//   :workers     hash, in partition 0 only: the registry of workers
const SUFFIXES = "queue open results gates gaps robots cookies cookie-order alone shared workers";

/** After this many workers have crashed while holding a task, it is suspect and is run in isolation. */
export const SUSPECT_AFTER_CRASHES = 2;
/** The limit on results that wait for the collector in one partition. Each counts as its size plus `RESULT_BYTES`. */
export const MAX_UNREAD_BYTES = 4 << 20;
export const RESULT_BYTES = 2048;
const MAX_COOKIES = 10_000;

const CLOCK = `
local function clock()
  local time = redis.call('TIME')
  return time[1] * 1000 + time[2] / 1000
end`;

const PARTITION = `${CLOCK}
local base = KEYS[1]
local queue, results = base .. ':queue', base .. ':results'
local window, partition, workers, collector, primed, workersWaiting, collectorWaiting, written, trimmed =
  unpack(redis.call('HMGET', base, 'window', 'partition', 'workers', 'collector', 'primed',
    'workersWaiting', 'collectorWaiting', 'written', 'trimmed'))
if not window then return redis.error_reply('GONE the crawl is not in the broker') end
window, written, trimmed = tonumber(window), tonumber(written or 0), tonumber(trimmed or 0)

-- Calls SADD or SISMEMBER for the fingerprint that starts at a position of the text.
local function seen(command, text, at)
  local bucket, member = tonumber(text:sub(at, at + 2), 16), tonumber(text:sub(at + 3, at + 15), 16)
  return redis.call(command, string.format('%s:seen:%d', base, bucket), string.format('%d', member)) == 1
end

local function wakeWorkers()
  if not workersWaiting then return end
  workersWaiting = false
  redis.call('HDEL', base, 'workersWaiting')
  redis.call('PUBLISH', workers, partition)
end`;

const QUEUE = `${PARTITION}
local function enqueue(host, task, crashes)
  redis.call('XADD', queue, '*', 'host', host, 'task', task, 'crashes', crashes)
  wakeWorkers()
end

-- A slow host gets two seconds' worth of tasks. More would only wait in the workers and use up their capacity.
local function hasRoom(host, open)
  if open >= window then return false end
  local gap = open >= 2 and redis.call('HGET', base .. ':gaps', host)
  return not gap or open * gap < 2000
end

local function offer(host, task)
  if hasRoom(host, tonumber(redis.call('HGET', base .. ':open', host) or 0)) then
    redis.call('HINCRBY', base .. ':open', host, 1)
    enqueue(host, task, 0)
  else
    redis.call('RPUSH', base .. ':later:' .. host, task)
  end
end

-- From ARGV[first] on, each URL has three arguments: fingerprint, host and task.
local function admit(first, force)
  for at = first, #ARGV, 3 do
    if seen('SADD', ARGV[at], 1) or force then offer(ARGV[at + 1], ARGV[at + 2]) end
  end
end

-- Returns false if the lease is gone, because the task was settled or given to another worker.
local function endLease(id)
  if redis.call('XACK', queue, 'workers', id) == 0 then return false end
  redis.call('XDEL', queue, id)
  return true
end

local function record(kind, data, count)
  written = written + #data + count * ${RESULT_BYTES}
  redis.call('HSET', base, 'written', written)
  redis.call('XADD', results, '*', kind, data, 'written', written)
  if collectorWaiting then
    collectorWaiting = false
    redis.call('HDEL', base, 'collectorWaiting')
    redis.call('PUBLISH', collector, partition)
  end
end

-- Replaces a task that has its result with the next ones of its host.
local function refill(host)
  local open = redis.call('HGET', base .. ':open', host) - 1
  while hasRoom(host, open) do
    local task = redis.call('LPOP', base .. ':later:' .. host)
    if not task then break end
    enqueue(host, task, 0)
    open = open + 1
  end
  if open == 0 then redis.call('HDEL', base .. ':open', host) else redis.call('HSET', base .. ':open', host, open) end
end`;

/** Sets or deletes one entry of a hash, and lists all entries as name, age in ms, value. ARGV: name, value or "". */
const REGISTRY = `
local function updateRegistry(key)
  local now = math.floor(clock())
  if ARGV[2] == '' then redis.call('HDEL', key, ARGV[1])
  elseif ARGV[2] then redis.call('HSET', key, ARGV[1], string.format('%d %s', now, ARGV[2])) end
  local all, list = redis.call('HGETALL', key), {}
  for at = 1, #all, 2 do
    local stamp, value = string.match(all[at + 1], '^(%d+) (.*)$')
    list[#list + 1] = { all[at], now - stamp, value }
  end
  return list
end`;

export const SCRIPTS = {
  crawlRegistry: `${CLOCK}${REGISTRY}
    local known = ARGV[1] and redis.call('HEXISTS', KEYS[1], ARGV[1])
    local list = updateRegistry(KEYS[1])
    if known == 0 and ARGV[2] ~= '' then redis.call('PUBLISH', KEYS[1], ARGV[1]) end
    return list`,

  workerRegistry: `${PARTITION}${REGISTRY}
    return updateRegistry(base .. ':workers')`,

  /** ARGV: fields of the shared hash. Returns whether it has them all. */
  hasShared: `${PARTITION}
    for _, field in ipairs(ARGV) do if redis.call('HEXISTS', base .. ':shared', field) == 0 then return 0 end end
    return 1`,

  /** ARGV: pairs of field and value. */
  setShared: `${PARTITION}
    for at = 1, #ARGV, 2 do redis.call('HSET', base .. ':shared', ARGV[at], ARGV[at + 1]) end`,

  getShared: `${PARTITION}
    return redis.call('HGETALL', base .. ':shared')`,

  /** ARGV: the channel to publish on, and a message. */
  publish: `return redis.call('PUBLISH', ARGV[1], ARGV[2])`,

  /** ARGV: window, partition, the two channels. */
  create: `
    redis.call('HSET', KEYS[1], 'window', ARGV[1], 'partition', ARGV[2], 'workers', ARGV[3], 'collector', ARGV[4])
    redis.call('HSET', KEYS[1], 'workersWaiting', 1)
    redis.pcall('XGROUP', 'CREATE', KEYS[1] .. ':queue', 'workers', '0', 'MKSTREAM')`,

  /**
   * Marks the URLs that the collector already has as seen. ARGV: 1 on the last call, then their fingerprints.
   */
  prime: `${PARTITION}
    for at = 1, #ARGV[2], 16 do seen('SADD', ARGV[2], at) end
    if ARGV[1] == '1' then redis.call('HSET', base, 'primed', 1) end`,

  admit: `${QUEUE}
    admit(1, false)`,

  /**
   * Admits URLs even if they are marked as seen, provided that there is no task, and no result after the cursor
   * ARGV[1].
   */
  readmit: `${QUEUE}
    if redis.call('XLEN', queue) > 0 or #redis.call('XRANGE', results, '(' .. ARGV[1], '+', 'COUNT', 1) > 0 then
      return
    end
    admit(2, true)`,

  /** ARGV: worker, maximum number of tasks, cookie cursor. Returns the tasks, and the cookies after the cursor. */
  take: `${PARTITION}
    local read = written - trimmed < ${MAX_UNREAD_BYTES}
      and redis.call('XREADGROUP', 'GROUP', 'workers', ARGV[1], 'COUNT', ARGV[2], 'STREAMS', queue, '>')
    local entries, cookies = read and read[1][2] or {}, {}
    if #entries < tonumber(ARGV[2]) and not workersWaiting then redis.call('HSET', base, 'workersWaiting', 1) end
    if #entries == 0 then return { entries, cookies } end
    local newer = redis.call('ZRANGEBYSCORE', base .. ':cookie-order', '(' .. ARGV[3], '+inf', 'WITHSCORES')
    for at = 1, #newer, 2 do
      cookies[#cookies + 1] = { newer[at + 1], redis.call('HGET', base .. ':cookies', newer[at]) }
    end
    return { entries, cookies }`,

  /** ARGV: worker, then entry ids. Returns the ids of the leases that have ended. */
  renew: `${PARTITION}
    local ended = {}
    for at = 2, #ARGV do
      if #redis.call('XCLAIM', queue, 'workers', ARGV[1], 0, ARGV[at], 'JUSTID') == 0 then ended[#ended + 1] = ARGV[at] end
    end
    return ended`,

  /** ARGV: the entry id of a suspect task that is about to run in isolation. */
  isolate: `${PARTITION}
    if #redis.call('XRANGE', queue, ARGV[1], ARGV[1]) == 0 then return 0 end
    redis.call('SADD', base .. ':alone', ARGV[1])
    return 1`,

  /**
   * ARGV: the number of results; their batch; id and host of each; then the links that belong to this partition. If
   * some leases have ended, the kind of the entry has a digit for each result, which is 0 for those to ignore.
   */
  settle: `${QUEUE}
    local links, digits = 3 + 2 * ARGV[1], {}
    for at = 3, links - 1, 2 do
      local held = endLease(ARGV[at])
      if held then refill(ARGV[at + 1]) end
      digits[#digits + 1] = held and '1' or '0'
    end
    local mask = table.concat(digits)
    if mask:find('1') then record(mask:find('0') and mask or 'result', ARGV[2], #digits) end
    -- Until the partition is primed, its seen-set lacks the URLs that earlier runs fetched.
    if primed then admit(links, false) end`,

  /** Requeues tasks without counting a crash against them. ARGV: entry ids. */
  release: `${QUEUE}
    for _, id in ipairs(ARGV) do
      local entry = redis.call('XRANGE', queue, id, id)[1]
      if endLease(id) then enqueue(entry[2][2], entry[2][4], entry[2][6]) end
    end`,

  /**
   * Requeues the tasks whose lease of ARGV[1] ms has expired. Returns whether the partition is primed, and the number
   * of tasks left.
   */
  reap: `${QUEUE}
    local now, reapedAt, graceUntil = clock(), unpack(redis.call('HMGET', base, 'reapedAt', 'graceUntil'))
    graceUntil = tonumber(graceUntil or 0)
    -- After a gap in these calls the broker may have been down, so every worker gets a whole lease period to renew.
    if graceUntil == 0 and now - (reapedAt or now) > ARGV[1] / 2 then graceUntil = now + ARGV[1]
    elseif graceUntil < now then graceUntil = 0 end
    redis.call('HSET', base, 'reapedAt', now, 'graceUntil', graceUntil)
    local expired = graceUntil > 0 and {} or redis.call('XPENDING', queue, 'workers', 'IDLE', ARGV[1], '-', '+', 10000)
    for _, lease in ipairs(expired) do
      local id = lease[1]
      local _, host, _, task, _, crashes = unpack(redis.call('XRANGE', queue, id, id)[1][2])
      endLease(id)
      if redis.call('SREM', base .. ':alone', id) == 1 then record('poison', task, 1) refill(host)
      else enqueue(host, task, crashes + 1) end
    end
    return { primed and 1 or 0, redis.call('XLEN', queue) }`,

  /**
   * ARGV: cursor, maximum number of entries, 1 if the collector will call again without being woken should there be
   * any, and fingerprints. Returns the indexes of the fingerprints that have not been admitted; the data and the kind
   * of each entry, with 0 for 'result'; and the id and the 'written' counter of the last entry.
   */
  read: `${PARTITION}
    local entries = redis.call('XRANGE', results, '(' .. ARGV[1], '+', 'COUNT', ARGV[2])
    local returns = #entries >= (ARGV[3] == '1' and 1 or tonumber(ARGV[2]))
    if not returns and not collectorWaiting then redis.call('HSET', base, 'collectorWaiting', 1) end
    local unseen, flat, last = {}, {}, entries[#entries]
    for at = 1, #ARGV[4], 16 do
      if not seen('SISMEMBER', ARGV[4], at) then unseen[#unseen + 1] = (at - 1) / 16 end
    end
    for at, entry in ipairs(entries) do
      flat[2 * at - 1], flat[2 * at] = entry[2][2], entry[2][1] == 'result' and 0 or entry[2][1]
    end
    return { unseen, flat, last and last[1], last and last[2][4] }`,

  /** ARGV: the id of the last result that is committed to the crawl file, and its 'written' counter. */
  trim: `${PARTITION}
    redis.call('XTRIM', results, 'MINID', ARGV[1])
    redis.call('XDEL', results, ARGV[1])
    redis.call('HSET', base, 'trimmed', redis.call('XLEN', results) == 0 and written or math.min(ARGV[2], written))
    if written - trimmed >= ${MAX_UNREAD_BYTES} then wakeWorkers() end`,

  /**
   * Updates the gate of one host for one worker, on the broker's clock. The worker sends its total of requests in
   * flight, so a lost call leaves no count wrong. Returns the permits granted, the ms to wait (-1: until a request
   * ends), and the gap that throttling imposes. ARGV: host, worker, and a `PermitRequest` as JSON.
   */
  gate: `${PARTITION}
    local host, worker, request, now = ARGV[1], ARGV[2], cjson.decode(ARGV[3]), clock()
    local stored = redis.call('HGET', base .. ':gates', host)
    local gate = stored and cmsgpack.unpack(stored) or { holders = {}, sent = 0, paused = 0, slowed = 0, gap = 0 }
    local before = math.max(gate.gap, gate.slowed)
    gate.gap = math.max(gate.gap, request.gapMs)
    gate.slowed = math.max(gate.slowed * request.gapFactor, request.slowedGapMs)
    if gate.slowed < 1 then gate.slowed = 0 end
    if request.pauseMs > 0 then gate.paused = math.max(gate.paused, now + request.pauseMs) end
    local gap = math.max(gate.gap, gate.slowed)
    if gap ~= before then redis.call('HSET', base .. ':gaps', host, gap) end

    local active = request.active
    gate.holders[worker] = nil
    for name, holder in pairs(gate.holders) do
      if holder[2] < now then gate.holders[name] = nil else active = active + holder[1] end
    end
    local granted, wait = 0, 0
    while granted < request.wanted do
      local due = math.max(gate.sent + math.max(gap, request.retryGapMs), gate.paused)
      if active >= request.concurrency then wait = -1 elseif due > now then wait = math.ceil(due - now) end
      if wait ~= 0 then break end
      -- Timers fire a little late. Without this allowance, no rate above a few hundred a second would be reached.
      gate.sent = now - due <= 3 and due or now
      granted, active = granted + 1, active + 1
    end
    if wait == -1 then
      gate.wanted = true
    elseif gate.wanted and active < request.concurrency then
      gate.wanted = nil
      redis.call('PUBLISH', workers, 'gate ' .. host)
    end
    if request.active + granted > 0 then gate.holders[worker] = { request.active + granted, now + request.leaseMs } end
    redis.call('HSET', base .. ':gates', host, cmsgpack.pack(gate))
    return { granted, wait, math.ceil(gate.slowed) }`,

  /**
   * ARGV: an origin's digest, worker, time to live in ms, and optionally a file to store or "" to release the lock. Without a file,
   * it returns the stored one, or 1 if this worker now has the lock and must fetch it, or 0 if another worker has the
   * lock.
   */
  robots: `${PARTITION}
    local key, now = base .. ':robots', clock()
    local expiresAt, holder, file = string.match(redis.call('HGET', key, ARGV[1]) or '0 - ', '^(%d+) (%S+) (.*)$')
    if tonumber(expiresAt) > now then
      if file ~= '' then return file elseif holder ~= ARGV[2] then return 0 end
    end
    if ARGV[4] == '' then return redis.call('HDEL', key, ARGV[1]) end
    redis.call('HSET', key, ARGV[1], string.format('%d %s ', now + ARGV[3], ARGV[2]) .. (ARGV[4] or ''))
    return 1`,

  /** ARGV: pairs of a digest and a sealed cookie. They are ordered by the clock, which survives a restart. */
  cookies: `${PARTITION}
    local order, now = base .. ':cookie-order', math.floor(clock() * 1000)
    for at = 1, #ARGV, 2 do
      redis.call('HSET', base .. ':cookies', ARGV[at], ARGV[at + 1])
      redis.call('ZADD', order, string.format('%d', now), ARGV[at])
    end
    while redis.call('ZCARD', order) > ${MAX_COOKIES} do
      redis.call('HDEL', base .. ':cookies', redis.call('ZPOPMIN', order)[1])
    end`,

  /** ARGV: the workers' channel. */
  remove: `
    local base = KEYS[1]
    for _, host in ipairs(redis.call('HKEYS', base .. ':open')) do redis.call('UNLINK', base .. ':later:' .. host) end
    for first = 0, ${BUCKETS - 1}, 256 do
      local keys = {}
      for bucket = first, first + 255 do keys[#keys + 1] = string.format('%s:seen:%d', base, bucket) end
      redis.call('UNLINK', unpack(keys))
    end
    for suffix in string.gmatch('${SUFFIXES}', '%S+') do redis.call('UNLINK', base .. ':' .. suffix) end
    redis.call('UNLINK', base)
    redis.call('PUBLISH', ARGV[1], 'ended')`,
};

export type ScriptName = keyof typeof SCRIPTS;
