// This thread takes one look at a tool's transcripts, and ends. For a long look it starts a second copy of itself.
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import {
  MessageChannel,
  type MessagePort,
  parentPort,
  receiveMessageOnPort,
  Worker,
  workerData,
} from 'node:worker_threads';
import { count } from '../../shared/count.ts';
import { identitiesOf, reserveDatabase } from '../fs/database-files.ts';
import { TRANSCRIPT_FORMATS } from '../tools/usage/index.ts';
import type { TranscriptFormat } from '../tools/usage/transcript.ts';
import { type ExaminedTranscript, joinSessions } from './join-sessions.ts';
import { COMPRESSED, listTranscripts, type Unreadable, unreadable } from './list-transcripts.ts';
import { COUNTERS, type LookReply, type LookRequest, WORKER_OPTIONS } from './look.ts';
import { cacheVersion, loadCache, saveCache } from './transcript-cache.ts';
import { shortHash } from './transcript-facts.ts';
import { bytesToRead, isUpToDate, MAX_LINE_BYTES, type TranscriptState, transcriptReader } from './transcript-file.ts';

/** Less than this is read before a second thread would have started. */
const SHARED_FROM_BYTES = 64 * 1024 * 1024;
/** A process that is killed loses only what it read in this time. */
const SAVE_EVERY_MS = 3000;

interface Job {
  key: string;
  file: string;
  known: TranscriptState | undefined;
  bytes: number;
}
type JobResult = { key: string } & ({ state: TranscriptState } | { failure: Unreadable });

const request: LookRequest & { share?: { jobs: Job[]; port: MessagePort } } = workerData;
const { counters } = request;
const isCancelled = () => Atomics.load(counters, COUNTERS.cancelled) !== 0n;

/** Both threads take their next file from the one list. */
function* doJobs(jobs: Job[], format: TranscriptFormat): Generator<JobResult> {
  const read = transcriptReader(format, {
    isCancelled,
    onBytes(amount, more) {
      if (more) Atomics.add(counters, COUNTERS.totalBytes, BigInt(more));
      Atomics.add(counters, COUNTERS.readBytes, BigInt(amount));
    },
  });
  while (!isCancelled()) {
    const job = jobs[Number(Atomics.add(counters, COUNTERS.nextJob, 1n))];
    if (!job) return;
    try {
      yield { key: job.key, state: read(job.file, job.known, job.bytes) };
    } catch (error) {
      yield { key: job.key, failure: unreadable(job.file, error) };
    }
  }
}

async function shareJobs(jobs: Job[], format: TranscriptFormat, onResult: (result: JobResult) => void): Promise<void> {
  const total = jobs.reduce((sum, job) => sum + job.bytes, 0);
  Atomics.store(counters, COUNTERS.totalBytes, BigInt(total));
  const { port1: results, port2: port } = new MessageChannel();
  const isShared = total >= SHARED_FROM_BYTES && jobs.length > 1 && availableParallelism() > 1;
  const options = { ...WORKER_OPTIONS, workerData: { ...request, share: { jobs, port } }, transferList: [port] };
  const ended = isShared ? once(new Worker(request.workerFile, options), 'exit') : undefined;
  const collect = () => {
    for (let next = receiveMessageOnPort(results); next; next = receiveMessageOnPort(results)) onResult(next.message);
  };
  for (const result of doJobs(jobs, format)) {
    onResult(result);
    collect();
  }
  await ended;
  collect();
}

function describeSkipped(examined: ExaminedTranscript[], failures: Unreadable[]): string[] {
  const sum = (key: 'badLines' | 'longLines') =>
    examined.reduce((total, { state }) => total + state.facts[key] + (state.unfinished?.[key] ?? 0), 0);
  const lines = [
    sum('badLines') > 0 && `${count(sum('badLines'), 'line')} that could not be understood`,
    sum('longLines') > 0 && `${count(sum('longLines'), 'line')} of over ${MAX_LINE_BYTES / 2 ** 20} MB`,
  ].filter(Boolean);
  const [first] = failures;
  const others = failures.length > 1 ? `, nor could ${count(failures.length - 1, 'other')}` : '';
  return [
    ...(first ? [`${first.file} could not be read (${first.reason})${others}.`] : []),
    ...(lines.length > 0 ? [`Dotdeck skipped ${lines.join(' and ')} in the transcripts.`] : []),
  ];
}

async function look(format: TranscriptFormat): Promise<LookReply> {
  const { cacheFile, since } = request;
  const version = cacheVersion(request.workerFile);
  const { states, isDamaged } = loadCache(cacheFile, version);
  const { transcripts, failures } = listTranscripts(request.folders, format);
  const listed = new Map(transcripts.map((each) => [shortHash(each.file), each]));
  const gone = [...states.keys()].filter((key) => !listed.has(key));
  for (const key of gone) states.delete(key);

  // What is known of an older file stays in the cache, for a look that goes further back.
  const recent = [...listed].filter(([, { mtimeMs }]) => since === null || mtimeMs >= since);
  for (const [, { file }] of recent) if (COMPRESSED.test(file)) failures.push({ file, reason: 'compressed' });
  const jobs = recent
    .filter(([key, stats]) => !COMPRESSED.test(stats.file) && !isUpToDate(states.get(key), stats))
    .map(
      ([key, now]): Job => ({ key, file: now.file, known: states.get(key), bytes: bytesToRead(states.get(key), now) }),
    )
    // The threads end together if the small files come last.
    .sort((a, b) => b.bytes - a.bytes);

  let isChanged = isDamaged || gone.length > 0;
  let savedAt = performance.now();
  await shareJobs(jobs, format, (result) => {
    if ('state' in result) {
      states.set(result.key, result.state);
      isChanged = true;
    } else {
      failures.push(result.failure);
      isChanged = states.delete(result.key) || isChanged;
    }
    if (performance.now() - savedAt < SAVE_EVERY_MS) return;
    saveCache(cacheFile, version, states);
    savedAt = performance.now();
  });
  const isSaved = !isChanged || saveCache(cacheFile, version, states);

  const examined = recent.flatMap(([key, { file }]): ExaminedTranscript[] => {
    const state = states.get(key);
    return state ? [{ file, state }] : [];
  });
  const gaps = describeSkipped(examined, failures);
  if (!isSaved)
    gaps.push(`The counts could not be saved in ${cacheFile}, so the transcripts will be read again next time.`);
  else if (isDamaged) gaps.push(`The counts in ${cacheFile} were damaged, so the transcripts were read again.`);
  return { sessions: joinSessions(examined, format, since).map((session) => JSON.stringify(session)), gaps };
}

const format = TRANSCRIPT_FORMATS[request.tool];
if (!format) throw new Error(`${request.tool} keeps no transcripts.`);
// Locks belong to the process, so this thread too must keep away from the database.
reserveDatabase({ file: request.databaseFile, opened: identitiesOf(request.databaseFile) });
if (request.share) for (const result of doJobs(request.share.jobs, format)) request.share.port.postMessage(result);
else parentPort?.postMessage(await look(format));
