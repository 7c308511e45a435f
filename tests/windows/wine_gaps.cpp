// What wxc-exec.exe needs and Wine 8 lacks, as far as probing and validating a config goes.
// The tests put it beside the executor as bcryptprimitives.dll, winhvplatform.dll and userenv.dll.
#include <windows.h>
// These need windows.h before them.
#include <ntsecapi.h>
#include <sddl.h>

extern "C" {

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE* buffer, SIZE_T size) {
    return RtlGenRandom(buffer, static_cast<ULONG>(size));
}

__declspec(dllexport) HRESULT WINAPI WHvGetCapability(int /*code*/, void* /*buffer*/, UINT32 /*size*/,
                                                      UINT32* /*written*/) {
    return E_NOTIMPL;
}

__declspec(dllexport) HRESULT WINAPI DeriveAppContainerSidFromAppContainerName(PCWSTR /*name*/, PSID* sid) {
    return ConvertStringSidToSidW(L"S-1-15-2-1-2-3-4-5-6-7", sid) != FALSE ? S_OK : E_FAIL;
}
}
