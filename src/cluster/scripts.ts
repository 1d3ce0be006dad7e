import { BUCKETS } from "./protocol.js";

// Every step of the protocol is one Lua script on one partition, so it happens whole or not at all. A step whose answer
// was lost may be sent again. The keys of a partition, after its prefix:
//   (none)       hash: settings, flags and counters. Without it the crawl is over, and a script writes nothing
//   :seen:N      sets of the hashes of all URLs that were admitted
//   :queue       stream of tasks, read by the group "workers". A pending entry is a lease
//   :open        hash: host to the number of its tasks in the stream, which is kept small so that no host blocks another
//   :later:HOST  list of the host's other tasks
//   :results     stream, trimmed once the collector has them in its file
//   :gates :gaps :robots :cookies :cookie-order :alone, and in partition 0 :shared :workers
const SUFFIXES = "queue open results gates gaps robots cookies cookie-order alone shared workers";

/** Deaths of a worker that holds a task before the task is run with no other beside it. */
export const SUSPECT = 2;
/** Results that may wait for the collector in one partition. Each counts as its bytes and 2 KB more. */
const MAX_UNREAD = 4 << 20;
const MAX_COOKIES = 10_000;

const CLOCK = `
local function clock()
  local time = redis.call('TIME')
  return time[1] * 1000 + time[2] / 1000
end`;

const PARTITION = `${CLOCK}
local base = KEYS[1]
local queue, results = base .. ':queue', base .. ':results'
local window, partition, workers, collector, ready, hungry, listening, written, trimmed = unpack(redis.call('HMGET', base,
  'window', 'partition', 'workers', 'collector', 'ready', 'hungry', 'listening', 'written', 'trimmed'))
if not window then return redis.error_reply('GONE the crawl is not in the engine') end
window, written, trimmed = tonumber(window), tonumber(written or 0), tonumber(trimmed or 0)

local function wakeWorkers()
  if not hungry then return end
  hungry = false
  redis.call('HDEL', base, 'hungry')
  redis.call('PUBLISH', workers, partition)
end`;

const QUEUE = `${PARTITION}
local function enqueue(host, task, strikes)
  redis.call('XADD', queue, '*', 'host', host, 'task', task, 'strikes', strikes)
  wakeWorkers()
end

-- A slow host gets two seconds' worth of tasks, or they would fill the workers and wait there.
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

-- From ARGV[first] on: bucket, member, host and task, for each URL.
local function admit(first, force)
  for at = first, #ARGV, 4 do
    if redis.call('SADD', base .. ':seen:' .. ARGV[at], ARGV[at + 1]) == 1 or force then offer(ARGV[at + 2], ARGV[at + 3]) end
  end
end

-- False when the lease is gone, because the task was settled or given to another worker.
local function endLease(id)
  if redis.call('XACK', queue, 'workers', id) == 0 then return false end
  redis.call('XDEL', queue, id)
  return true
end

local function record(host, kind, data)
  written = written + #data + 2048
  redis.call('HSET', base, 'written', written)
  redis.call('XADD', results, '*', kind, data, 'written', written)
  if listening then
    listening = false
    redis.call('HDEL', base, 'listening')
    redis.call('PUBLISH', collector, partition)
  end
  local open = redis.call('HGET', base .. ':open', host) - 1
  while hasRoom(host, open) do
    local task = redis.call('LPOP', base .. ':later:' .. host)
    if not task then break end
    enqueue(host, task, 0)
    open = open + 1
  end
  if open == 0 then redis.call('HDEL', base .. ':open', host) else redis.call('HSET', base .. ':open', host, open) end
end`;

/** Sets or clears one entry of a hash, and lists them all as name, age in ms, value. ARGV: name, value or "". */
const ROLL = `
local function roll(key)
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
  rollOfCrawls: `${CLOCK}${ROLL}
    local known = ARGV[1] and redis.call('HEXISTS', KEYS[1], ARGV[1])
    local list = roll(KEYS[1])
    if known == 0 and ARGV[2] ~= '' then redis.call('PUBLISH', KEYS[1], ARGV[1]) end
    return list`,

  rollOfWorkers: `${PARTITION}${ROLL}
    return roll(base .. ':workers')`,

  /** ARGV: fields of the shared hash. Returns whether it has them all. */
  holds: `${PARTITION}
    for _, field in ipairs(ARGV) do if redis.call('HEXISTS', base .. ':shared', field) == 0 then return 0 end end
    return 1`,

  /** ARGV: pairs of field and value. */
  share: `${PARTITION}
    for at = 1, #ARGV, 2 do redis.call('HSET', base .. ':shared', ARGV[at], ARGV[at + 1]) end`,

  shared: `${PARTITION}
    return redis.call('HGETALL', base .. ':shared')`,

  /** ARGV: the channel to publish on, and a message. */
  tell: `return redis.call('PUBLISH', ARGV[1], ARGV[2])`,

  /** ARGV: window, partition, the two channels. */
  open: `
    redis.call('HSET', KEYS[1], 'window', ARGV[1], 'partition', ARGV[2], 'workers', ARGV[3], 'collector', ARGV[4])
    redis.call('HSET', KEYS[1], 'hungry', 1)
    redis.pcall('XGROUP', 'CREATE', KEYS[1] .. ':queue', 'workers', '0', 'MKSTREAM')`,

  /** Marks what the collector has already. ARGV: 1 for the last call, then bucket and member for each URL. */
  prime: `${PARTITION}
    for at = 2, #ARGV, 2 do redis.call('SADD', base .. ':seen:' .. ARGV[at], ARGV[at + 1]) end
    if ARGV[1] == '1' then redis.call('HSET', base, 'ready', 1) end`,

  admit: `${QUEUE}
    admit(1, false)`,

  /** Admits URLs though they are marked as seen, if no task and no result past the cursor ARGV[1] can be theirs. */
  readmit: `${QUEUE}
    if redis.call('XLEN', queue) > 0 or #redis.call('XRANGE', results, '(' .. ARGV[1], '+', 'COUNT', 1) > 0 then return end
    admit(2, true)`,

  /** ARGV: worker, most tasks, the last cookie that it knows. Returns the entries, and the cookies since. */
  take: `${PARTITION}
    local read = written - trimmed < ${MAX_UNREAD}
      and redis.call('XREADGROUP', 'GROUP', 'workers', ARGV[1], 'COUNT', ARGV[2], 'STREAMS', queue, '>')
    local entries, cookies = read and read[1][2] or {}, {}
    if #entries < tonumber(ARGV[2]) and not hungry then redis.call('HSET', base, 'hungry', 1) end
    if #entries == 0 then return { entries, cookies } end
    local newer = redis.call('ZRANGEBYSCORE', base .. ':cookie-order', '(' .. ARGV[3], '+inf', 'WITHSCORES')
    for at = 1, #newer, 2 do cookies[#cookies + 1] = { newer[at + 1], redis.call('HGET', base .. ':cookies', newer[at]) } end
    return { entries, cookies }`,

  /** ARGV: worker, then entry ids. */
  renew: `${PARTITION}
    for at = 2, #ARGV do redis.call('XCLAIM', queue, 'workers', ARGV[1], 0, ARGV[at], 'JUSTID') end`,

  /** ARGV: the entry id of a suspect that is about to run. */
  alone: `${PARTITION}
    if #redis.call('XRANGE', queue, ARGV[1], ARGV[1]) == 0 then return 0 end
    redis.call('SADD', base .. ':alone', ARGV[1])
    return 1`,

  /** ARGV: the number of results; id, host and data of each; then the links that belong to this partition. */
  settle: `${QUEUE}
    local links = 2 + 3 * ARGV[1]
    for at = 2, links - 1, 3 do
      if endLease(ARGV[at]) then record(ARGV[at + 1], 'result', ARGV[at + 2]) end
    end
    -- Until it is primed, the seen-set lacks what earlier runs fetched.
    if ready then admit(links, false) end`,

  /** ARGV: entry ids that a worker gives back, through no fault of the tasks. */
  release: `${QUEUE}
    for _, id in ipairs(ARGV) do
      local entry = redis.call('XRANGE', queue, id, id)[1]
      if endLease(id) then enqueue(entry[2][2], entry[2][4], entry[2][6]) end
    end`,

  /** Queues again the tasks whose lease of ARGV[1] ms has run out. Returns whether it is primed, and the tasks left. */
  reap: `${QUEUE}
    local now, reaped, grace = clock(), unpack(redis.call('HMGET', base, 'reaped', 'grace'))
    grace = tonumber(grace or 0)
    -- After a gap the engine may have been away, when nobody could renew: every worker gets a whole lease to do so.
    if grace == 0 and now - (reaped or now) > ARGV[1] / 2 then grace = now + ARGV[1] elseif grace < now then grace = 0 end
    redis.call('HSET', base, 'reaped', now, 'grace', grace)
    for _, lease in ipairs(grace > 0 and {} or redis.call('XPENDING', queue, 'workers', 'IDLE', ARGV[1], '-', '+', 10000)) do
      local id = lease[1]
      local _, host, _, task, _, strikes = unpack(redis.call('XRANGE', queue, id, id)[1][2])
      endLease(id)
      if redis.call('SREM', base .. ':alone', id) == 1 then record(host, 'deadly', task) else enqueue(host, task, strikes + 1) end
    end
    return { ready and 1 or 0, redis.call('XLEN', queue) }`,

  /** ARGV: cursor, most entries. */
  read: `${PARTITION}
    local entries = redis.call('XRANGE', results, '(' .. ARGV[1], '+', 'COUNT', ARGV[2])
    if #entries < tonumber(ARGV[2]) and not listening then redis.call('HSET', base, 'listening', 1) end
    return entries`,

  /** ARGV: the id of the last result that is in the file, and its 'written'. */
  trim: `${PARTITION}
    redis.call('XTRIM', results, 'MINID', ARGV[1])
    redis.call('XDEL', results, ARGV[1])
    redis.call('HSET', base, 'trimmed', redis.call('XLEN', results) == 0 and written or math.min(ARGV[2], written))
    if written - trimmed >= ${MAX_UNREAD} then wakeWorkers() end`,

  /**
   * One worker's dealings with the gate of one host, on the engine's clock. It states how many requests it has in
   * flight, so a lost call leaves no count wrong. Returns the turns granted, the ms to wait (-1: until a request ends),
   * and the gap that refusals have earned. ARGV: host, worker, and a `Plea`.
   */
  gate: `${PARTITION}
    local host, worker, plea, now = ARGV[1], ARGV[2], cjson.decode(ARGV[3]), clock()
    local stored = redis.call('HGET', base .. ':gates', host)
    local gate = stored and cmsgpack.unpack(stored) or { holders = {}, sent = 0, paused = 0, slowed = 0, gap = 0 }
    local before = math.max(gate.gap, gate.slowed)
    gate.gap = math.max(gate.gap, plea.gapMs)
    gate.slowed = math.max(gate.slowed * plea.ease, plea.slowMs)
    if gate.slowed < 1 then gate.slowed = 0 end
    if plea.pauseMs > 0 then gate.paused = math.max(gate.paused, now + plea.pauseMs) end
    local gap = math.max(gate.gap, gate.slowed)
    if gap ~= before then redis.call('HSET', base .. ':gaps', host, gap) end

    local active = plea.active
    gate.holders[worker] = nil
    for name, holder in pairs(gate.holders) do
      if holder[2] < now then gate.holders[name] = nil else active = active + holder[1] end
    end
    local granted, wait = 0, 0
    while granted < plea.want do
      local due = math.max(gate.sent + math.max(gap, plea.roomMs), gate.paused)
      if active >= plea.concurrency then wait = -1 elseif due > now then wait = math.ceil(due - now) end
      if wait ~= 0 then break end
      -- A timer fires a little late. That much is made good, or no rate above a few hundred would be reached.
      gate.sent = now - due <= 3 and due or now
      granted, active = granted + 1, active + 1
    end
    if wait == -1 then
      gate.wanted = true
    elseif gate.wanted and active < plea.concurrency then
      gate.wanted = nil
      redis.call('PUBLISH', workers, 'gate ' .. host)
    end
    if plea.active + granted > 0 then gate.holders[worker] = { plea.active + granted, now + plea.leaseMs } end
    redis.call('HSET', base .. ':gates', host, cmsgpack.pack(gate))
    return { granted, wait, math.ceil(gate.slowed) }`,

  /**
   * ARGV: origin, worker, ms to keep, and a file to store or "" to give up the turn. Without a file, returns the stored
   * one, or 1 when it is this worker's turn to fetch it, or 0 while it is another's.
   */
  robots: `${PARTITION}
    local key, now = base .. ':robots', clock()
    local stale, holder, file = string.match(redis.call('HGET', key, ARGV[1]) or '0 - ', '^(%d+) (%S+) (.*)$')
    if tonumber(stale) > now then
      if file ~= '' then return file elseif holder ~= ARGV[2] then return 0 end
    end
    if ARGV[4] == '' then return redis.call('HDEL', key, ARGV[1]) end
    redis.call('HSET', key, ARGV[1], string.format('%d %s ', now + ARGV[3], ARGV[2]) .. (ARGV[4] or ''))
    return 1`,

  /** ARGV: pairs of a cookie's identity and its latest form. They are ordered by the clock, which outlasts a restart. */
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
    redis.call('PUBLISH', ARGV[1], 'over')`,
};

export type ScriptName = keyof typeof SCRIPTS;
