/** ISO 8601, in the user's time zone. */
export function localTime(time: Date): string {
  const minutesEast = -time.getTimezoneOffset()
  const clock = new Date(time.getTime() + minutesEast * 60_000).toISOString().slice(0, -5)
  const zone = new Date(Math.abs(minutesEast) * 60_000).toISOString().slice(11, 16)
  return `${clock}${minutesEast < 0 ? '-' : '+'}${zone}`
}

/** "2024-03-15 17:30", from an ISO time. */
export const toTheMinute = (isoTime: string): string => isoTime.slice(0, 16).replace('T', ' ')
