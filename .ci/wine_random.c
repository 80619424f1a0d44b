/* Go takes its random numbers from bcryptprimitives.dll. Windows 10 has it and Wine 8.0 has not, so this stands in. */
#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) { return RtlGenRandom(bytes, (ULONG)count); }
