import { killStorm } from '../store/kill-storm';
import { report } from './measure';

export async function faults([kills] = ['1000']) {
  const { kept, forgotten, ...wrong } = await killStorm(Number(kills));
  report(`${kills} kills among 8 writers: acknowledged, forgotten`, `${kept}, ${forgotten}`);
  for (const [name, found] of Object.entries(wrong)) report(name, found.length, '0');
  if (Object.values(wrong).flat().length > 0) throw new Error(JSON.stringify(Object.values(wrong).flat().slice(0, 10)));
}
